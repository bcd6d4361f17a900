//! The two parallel loops. Both give results in the order of the items, whatever the threads.

use super::{Job, Result};
use rayon::prelude::*;

impl Job {
    /// Works on every item in parallel, as one pass, and keeps all the results.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let pass = self.pass(items.len());
        let each = |item| pass.tick().and_then(|()| work(item));
        items.par_iter().map(each).collect()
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
        let mut drain = |results: Vec<T>| {
            results.into_iter().try_for_each(|result| consume(result).and_then(|()| pass.tick()))
        };
        let mut ready = Vec::new();
        for batch in items.chunks(ahead * rayon::current_num_threads()) {
            let each = |item| self.check().and_then(|()| work(item));
            let (drained, made) = rayon::join(
                || drain(ready),
                || batch.par_iter().with_max_len(1).map(each).collect::<Result<Vec<T>>>(),
            );
            drained?;
            ready = made?;
        }
        drain(ready)
    }
}
