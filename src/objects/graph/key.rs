//! Edges in order of cost, as integers that compare in one instruction.

/// A cost as an integer of the same order.
#[inline(always)]
pub fn rank(cost: f32) -> u32 {
    let bits = cost.to_bits();
    bits ^ (((bits as i32 >> 31) as u32) | 1 << 31)
}

/// Orders edges by cost, and equal costs by a hash of the edge's number, from which
/// [`edge_of`] gets the number back. Without the hash, uniform areas would merge in one direction.
#[inline(always)]
pub fn key(rank: u32, edge: usize) -> u64 {
    u64::from(rank) << 32 | u64::from((edge as u32).wrapping_mul(0x9E37_79B9))
}

#[inline(always)]
pub fn edge_of(key: u64) -> usize {
    (key as u32).wrapping_mul(0x144C_BC89) as usize
}

/// The best key of an object that may not merge. It is below every edge's, so none is mutual.
pub const FROZEN: u64 = 0;
/// The best key of an object without neighbours.
pub const ALONE: u64 = u64::MAX;

/// Whether `best` is an edge that costs less than `limit`, a [`rank`].
#[inline(always)]
pub fn affordable(best: u64, limit: u32) -> bool {
    (best != FROZEN) & (((best >> 32) as u32) < limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_order_by_cost_and_give_back_their_edge() {
        let costs = [-1e9, -1.0, 0.0, 1e-30, 2.5, f32::INFINITY];
        assert!(costs.map(rank).is_sorted_by(|a, b| a < b));
        for edge in [0, 1, 77, 1 << 30] {
            assert_eq!(edge_of(key(rank(2.5), edge)), edge);
        }
    }
}
