//! One tile of one band, in the store.

use super::{Piece, View, Window};
use crate::job::{Job, Result};

/// Samples of any one type, as bytes. A tile of one value, such as sea or nodata, takes no room.
#[derive(Clone)]
pub struct Tile {
    window: Window,
    sample_bytes: usize,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Uniform([u8; 8]),
    Varied(Piece<u8>),
}

impl Tile {
    /// Copies `window` out of `plane`, the row-major samples of `whole`.
    pub fn cut(job: &Job, plane: &[u8], whole: Window, window: Window) -> Result<Self> {
        let size = plane.len() / whole.cells();
        let mut bytes = Vec::with_capacity(window.cells() * size);
        for row in whole.rows_of(window) {
            bytes.extend_from_slice(&plane[row.start * size..row.end * size]);
        }
        let content = if bytes[size..] == bytes[..bytes.len() - size] {
            let mut sample = [0; 8];
            sample[..size].copy_from_slice(&bytes[..size]);
            Content::Uniform(sample)
        } else {
            Content::Varied(Piece::new(job, bytes)?)
        };
        Ok(Self { window, sample_bytes: size, content })
    }

    pub fn window(&self) -> Window {
        self.window
    }

    /// Lends the samples of `part`, which lies within the tile.
    pub fn view<R>(&self, part: Window, look: impl FnOnce(View) -> R) -> Result<R> {
        let size = self.sample_bytes;
        match &self.content {
            Content::Uniform(bytes) => Ok(look(View { bytes, start: 0, pixel: 0, line: 0 })),
            Content::Varied(piece) => {
                let start = self.window.index(part.x, part.y);
                let end = self.window.index(part.right(), part.bottom() - 1);
                let (pixel, line) = (size as isize, (self.window.width * size) as isize);
                piece.with(start * size..end * size, |bytes| {
                    look(View { bytes, start: 0, pixel, line })
                })
            }
        }
    }
}
