//! Disjoint sets of numbers.

pub struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The member that stands for the set of `member`.
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = above;
            member = above;
        }
        member
    }

    /// Puts one root's set into another's.
    pub fn attach(&mut self, root: u32, to: u32) {
        self.0[root as usize] = to;
    }

    /// Joins two members' sets under the lower root.
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.attach(a.max(b), a.min(b));
    }
}
