//! Rectangles of cells.

/// The side of a tile, in cells.
pub const TILE: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Window {
    pub fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { x, y, width, height }
    }

    pub fn cells(&self) -> usize {
        self.width * self.height
    }

    pub fn right(&self) -> usize {
        self.x + self.width
    }

    pub fn bottom(&self) -> usize {
        self.y + self.height
    }

    /// The cells in both windows, if any.
    pub fn overlap(&self, other: Window) -> Option<Window> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then(|| Window::new(x, y, right - x, bottom - y))
    }

    /// The pieces into which a lattice of `width` × `height`, anchored at cell (0, 0), cuts this
    /// window, row by row.
    pub fn split(&self, width: usize, height: usize) -> Vec<Window> {
        let columns = self.x / width..self.right().div_ceil(width);
        (self.y / height..self.bottom().div_ceil(height))
            .flat_map(|row| columns.clone().map(move |column| (column, row)))
            .filter_map(|(x, y)| self.overlap(Window::new(x * width, y * height, width, height)))
            .collect()
    }

    /// Where the grid's cell (`x`, `y`) lies in a row-major array of this window.
    pub fn index(&self, x: usize, y: usize) -> usize {
        (y - self.y) * self.width + x - self.x
    }

    /// The ranges that the rows of `part` take in a row-major array of this window.
    pub fn rows_of(self, part: Window) -> impl Iterator<Item = std::ops::Range<usize>> {
        (part.y..part.bottom()).map(move |y| {
            let start = self.index(part.x, y);
            start..start + part.width
        })
    }
}
