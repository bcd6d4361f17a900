//! The two parallel loops. Both give results in the order of the items, whatever the threads.

use super::{Job, Result};
use rayon::prelude::*;
use std::sync::Mutex;

impl Job {
    /// Works on every item in parallel, as one pass, and keeps all the results.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let pass = self.pass(items.len());
        collect(
            items.len(),
            &|index| pass.tick().and_then(|()| work(&items[index])),
            &mut || Ok(()),
        )
    }

    /// Works on items in parallel while `consume` takes the earlier results in order.
    /// At most `2 * ahead` results per thread exist at a time.
    pub fn stream<I: Sync, T: Send>(
        &self,
        items: &[I],
        ahead: usize,
        work: impl Fn(&I) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let pass = self.pass(items.len());
        let mut ready = Vec::new();
        // The empty batch at the end takes the last results.
        for batch in items.chunks(ahead * rayon::current_num_threads()).chain([&items[..0]]) {
            let mut drain = || {
                ready.drain(..).try_for_each(|result| consume(result).and_then(|()| pass.tick()))
            };
            ready = collect(
                batch.len(),
                &|index| self.check().and_then(|()| work(&batch[index])),
                &mut drain,
            )?;
        }
        Ok(())
    }
}

type Meanwhile<'a> = dyn FnMut() -> Result<()> + Send + 'a;

fn collect<T: Send>(
    count: usize,
    work: &(dyn Fn(usize) -> Result<T> + Sync),
    meanwhile: &mut Meanwhile,
) -> Result<Vec<T>> {
    let slots: Vec<Mutex<Option<T>>> = (0..count).map(|_| Mutex::default()).collect();
    each(
        count,
        &|index| work(index).map(|result| *slots[index].lock().unwrap() = Some(result)),
        meanwhile,
    )?;
    Ok(slots.into_iter().filter_map(|slot| slot.into_inner().unwrap()).collect())
}

/// Not generic, so that rayon is compiled once and not for every loop.
fn each(
    count: usize,
    work: &(dyn Fn(usize) -> Result<()> + Sync),
    meanwhile: &mut Meanwhile,
) -> Result<()> {
    let (first, second) =
        rayon::join(meanwhile, || (0..count).into_par_iter().with_max_len(1).try_for_each(work));
    first.and(second)
}
