//! Pieces of data that live in memory while the budget allows, and in a scratch file after that.

use crate::job::{Budget, Error, Job, Result, Spill};
use bytemuck::Pod;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, RwLock, Weak};

/// An immutable array. Clones share it.
pub struct Piece<T: Pod>(Arc<Slot<T>>);

impl<T: Pod> Clone for Piece<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

struct Slot<T> {
    len: usize,
    budget: Arc<Budget>,
    place: RwLock<Place<T>>,
}

enum Place<T> {
    Memory(Arc<Vec<T>>),
    Disk(Arc<Spilled>),
}

impl<T: Pod + Send + Sync> Piece<T> {
    pub fn new(job: &Job, mut values: Vec<T>) -> Result<Self> {
        values.shrink_to_fit();
        let (len, budget) = (values.len(), job.budget().clone());
        let slot = Arc::new(Slot { len, budget, place: Place::Memory(values.into()).into() });
        job.budget().admit(Arc::downgrade(&slot) as Weak<dyn Spill>, len * size_of::<T>())?;
        Ok(Self(slot))
    }

    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// All the values. A spilled piece is read for this use only.
    pub fn load(&self) -> Result<Arc<Vec<T>>> {
        Ok(self.fetch(0..self.0.len)?.0)
    }

    /// Lends `range` of the values, reading no more than that from disk.
    pub fn with<R>(&self, range: Range<usize>, look: impl FnOnce(&[T]) -> R) -> Result<R> {
        let (values, range) = self.fetch(range)?;
        Ok(look(&values[range]))
    }

    fn fetch(&self, range: Range<usize>) -> Result<(Arc<Vec<T>>, Range<usize>)> {
        let spilled = match &*self.0.place.read().unwrap() {
            Place::Memory(values) => return Ok((values.clone(), range)),
            Place::Disk(spilled) => spilled.clone(),
        };
        let mut values = vec![T::zeroed(); range.len()];
        spilled.read(range.start * size_of::<T>(), bytemuck::cast_slice_mut(&mut values))?;
        Ok((values.into(), 0..range.len()))
    }
}

impl<T: Pod + Send + Sync> Spill for Slot<T> {
    fn spill(&self) -> Result<()> {
        let mut place = self.place.write().unwrap();
        if let Place::Memory(values) = &*place {
            *place = Place::Disk(Spilled::write(bytemuck::cast_slice(values))?.into());
            self.budget.release(self.len * size_of::<T>());
        }
        Ok(())
    }
}

impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        if let Ok(Place::Memory(_)) = self.place.get_mut() {
            self.budget.release(self.len * size_of::<T>());
        }
    }
}

/// A file without a name, so the system frees it however the process ends.
struct Scratch {
    file: File,
    end: u64,
    /// Offsets that can be used again, by their size.
    free: BTreeMap<u64, Vec<u64>>,
}

/// The scratch file, for as long as any piece lies in it.
static SCRATCH: Mutex<Weak<Mutex<Scratch>>> = Mutex::new(Weak::new());

struct Spilled {
    scratch: Arc<Mutex<Scratch>>,
    offset: u64,
    size: u64,
}

impl Spilled {
    fn write(bytes: &[u8]) -> Result<Self> {
        let scratch = {
            let mut shared = SCRATCH.lock().unwrap();
            let scratch = match shared.upgrade() {
                Some(scratch) => scratch,
                None => {
                    let file = tempfile::tempfile_in(scratch_folder()).map_err(scratch_error)?;
                    Arc::new(Mutex::new(Scratch { file, end: 0, free: BTreeMap::new() }))
                }
            };
            *shared = Arc::downgrade(&scratch);
            scratch
        };
        let size = (bytes.len() as u64).next_multiple_of(4096);
        let mut open = scratch.lock().unwrap();
        let offset = open.free.get_mut(&size).and_then(Vec::pop).unwrap_or(open.end);
        open.end = open.end.max(offset + size);
        open.file.seek(SeekFrom::Start(offset)).map_err(scratch_error)?;
        open.file.write_all(bytes).map_err(scratch_error)?;
        drop(open);
        Ok(Self { scratch, offset, size })
    }

    fn read(&self, start: usize, bytes: &mut [u8]) -> Result<()> {
        let file = &mut self.scratch.lock().unwrap().file;
        file.seek(SeekFrom::Start(self.offset + start as u64)).map_err(scratch_error)?;
        file.read_exact(bytes).map_err(scratch_error)
    }
}

impl Drop for Spilled {
    fn drop(&mut self) {
        if let Ok(mut scratch) = self.scratch.lock() {
            scratch.free.entry(self.size).or_default().push(self.offset);
        }
    }
}

fn scratch_folder() -> std::path::PathBuf {
    std::env::var_os("ARPENT_SCRATCH").map_or_else(std::env::temp_dir, Into::into)
}

fn scratch_error(cause: std::io::Error) -> Error {
    Error::Output(format!(
        "cannot use the scratch folder {}: {cause}; set ARPENT_SCRATCH to another, or raise --memory",
        scratch_folder().display()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Limits, Runner, Silent};

    #[test]
    fn pieces_beyond_the_budget_go_to_disk_and_come_back_whole() {
        let limits = Limits { memory: Some(20_000), ..Limits::default() };
        let values = |piece: u32| (0..1000).map(|i| piece * 1000 + i).collect::<Vec<_>>();
        let checked = Runner::default().run(limits, &mut Silent, |job| {
            let pieces = job.map(&Vec::from_iter(0..20), |&i| Piece::new(job, values(i)))?;
            let in_memory =
                |piece: &&Piece<u32>| matches!(*piece.0.place.read().unwrap(), Place::Memory(_));
            assert!(pieces.iter().filter(in_memory).count() * 4000 <= 20_000);
            for (i, piece) in (0..).zip(&pieces) {
                assert_eq!(*piece.load()?, values(i));
                assert_eq!(piece.with(10..13, <[u32]>::to_vec)?, values(i)[10..13]);
            }
            Ok(())
        });
        assert_eq!(checked, Ok(()));
    }
}
