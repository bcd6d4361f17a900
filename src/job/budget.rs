//! The memory budget: who holds how much, and who gives way.

use super::{Error, Result};
use std::collections::VecDeque;
use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

/// Memory that can move to disk.
pub trait Spill: Send + Sync {
    /// Moves to disk, and calls [`Budget::release`].
    fn spill(&self) -> Result<()>;
}

pub struct Budget {
    limit: usize,
    reserved: AtomicUsize,
    spillable: AtomicUsize,
    /// Bytes released since the allocator last gave memory back to the system.
    freed: AtomicUsize,
    oldest_first: Mutex<VecDeque<Weak<dyn Spill>>>,
}

impl Budget {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            reserved: 0.into(),
            spillable: 0.into(),
            freed: 0.into(),
            oldest_first: Mutex::default(),
        })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn reserved(&self) -> usize {
        self.reserved.load(Relaxed)
    }

    /// Counts `bytes` that `holder` will give up when asked.
    pub fn admit(&self, holder: Weak<dyn Spill>, bytes: usize) -> Result<()> {
        self.spillable.fetch_add(bytes, Relaxed);
        {
            let mut queue = self.oldest_first.lock().unwrap();
            if queue.len() == queue.capacity() {
                queue.retain(|held| held.strong_count() > 0);
                let live = queue.len();
                queue.reserve(live);
            }
            queue.push_back(holder);
        }
        self.make_room()
    }

    pub fn release(&self, bytes: usize) {
        self.spillable.fetch_sub(bytes, Relaxed);
        self.freed.fetch_add(bytes, Relaxed);
    }

    /// Sets memory aside for `what`, which cannot be split. If it does not fit, the error names
    /// the need and gives `advice`, such as "use a larger --scale".
    pub fn reserve(
        self: &Arc<Self>,
        bytes: usize,
        what: &str,
        advice: &str,
    ) -> Result<Reservation> {
        // A claim that fails is never counted, or it could make another thread's fail too.
        let fits = |held: usize| held.checked_add(bytes).filter(|&total| total <= self.limit);
        if let Err(held) = self.reserved.fetch_update(Relaxed, Relaxed, fits) {
            return Err(self.refusal(held.saturating_add(bytes), what, advice));
        }
        let reservation = Reservation { budget: self.clone(), bytes };
        self.make_room()?;
        Ok(reservation)
    }

    /// The error for a need of `bytes`.
    pub fn refusal(&self, bytes: usize, what: &str, advice: &str) -> Error {
        let (need, limit) = (Bytes(bytes), Bytes(self.limit));
        Error::Memory(format!(
            "{what} needs about {need} of memory, and the budget is {limit}; raise --memory, or {advice}"
        ))
    }

    fn make_room(&self) -> Result<()> {
        // The rest is left for what nobody counts: each thread's tiles, GDAL, and the allocator's slack.
        let room = self.limit / 8 * 5;
        while self.spillable.load(Relaxed) + self.reserved() > room {
            let Some(holder) = self.oldest_first.lock().unwrap().pop_front() else { break };
            if let Some(holder) = holder.upgrade() {
                holder.spill()?;
            }
        }
        if self.freed.load(Relaxed) > (self.limit / 16).max(16 << 20) {
            self.freed.store(0, Relaxed);
            return_free_pages();
        }
        Ok(())
    }
}

/// glibc keeps what one thread frees from the others, which can double the resident size.
#[allow(unsafe_code)]
fn return_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no preconditions, and changes no setting.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Memory set aside until this is dropped.
pub struct Reservation {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Reservation {
    /// Raises the reservation to `bytes`, if it is smaller.
    pub fn grow_to(&mut self, bytes: usize, what: &str, advice: &str) -> Result<()> {
        let mut more = self.budget.reserve(bytes.saturating_sub(self.bytes), what, advice)?;
        self.bytes += std::mem::take(&mut more.bytes);
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.reserved.fetch_sub(self.bytes, Relaxed);
    }
}

/// An amount of memory, written as users type it: `512M`, `1.5G`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bytes(pub usize);

const UNITS: [&str; 4] = ["K", "M", "G", "T"];

impl FromStr for Bytes {
    type Err = ();

    fn from_str(text: &str) -> std::result::Result<Self, ()> {
        let text = text.trim().to_uppercase();
        let text = text.trim_end_matches('B').trim_end_matches('I');
        let power = UNITS.iter().position(|unit| text.ends_with(unit)).ok_or(())?;
        let number: f64 = text[..text.len() - 1].trim().parse().map_err(drop)?;
        let bytes = number * 1024f64.powi(power as i32 + 1);
        if bytes >= 1.0 && bytes.is_finite() { Ok(Self(bytes as usize)) } else { Err(()) }
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let power = (self.0.max(1).ilog(1024) as usize).clamp(1, UNITS.len());
        let number = self.0 as f64 / 1024f64.powi(power as i32);
        // Rounded up, so that a stated need is enough when typed back.
        write!(out, "{}{}", (number * 10.0).ceil() / 10.0, UNITS[power - 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for text in ["2G", "2g", "2 GB", "2GiB", "2048M"] {
            assert_eq!(text.parse(), Ok(Bytes(2 << 30)), "{text}");
        }
        for text in ["2", "", "G", "-1G", "1,5G", "nanG"] {
            assert!(text.parse::<Bytes>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_refused_claim_never_crowds_out_one_that_fits() {
        let budget = Budget::new(100);
        let claims = |bytes| (0..20_000).filter(|_| budget.reserve(bytes, "", "").is_ok()).count();
        std::thread::scope(|scope| {
            scope.spawn(|| assert_eq!(claims(101), 0));
            assert_eq!(claims(1), 20_000);
        });
    }

    #[test]
    fn a_refusal_names_the_need_and_frees_its_claim() {
        let budget = Budget::new(1 << 20);
        let error = budget.reserve(3 << 20, "the graph", "use less").err().unwrap();
        assert!(error.to_string().starts_with("the graph needs about 3M"), "{error}");
        assert_eq!(budget.reserved(), 0);
    }
}
