//! Runs a job on a pool of threads while the calling thread attends to the host.

use super::{Budget, Error, Job, Request, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::mpsc::channel;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const REPORT_EVERY: Duration = Duration::from_millis(100);

/// The host's view of a job. It is called only on the thread that started the job.
pub trait Monitor {
    /// Returns false to cancel.
    fn progress(&mut self, fraction: f64, stage: &str) -> bool;
    fn note(&mut self, line: &str);
}

pub struct Silent;

impl Monitor for Silent {
    fn progress(&mut self, _: f64, _: &str) -> bool {
        true
    }
    fn note(&mut self, _: &str) {}
}

/// `None` means every core, and 75% of the memory that is available when the job starts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Limits {
    pub threads: Option<usize>,
    pub memory: Option<usize>,
}

/// Keeps a pool of threads from one job to the next.
#[derive(Default)]
pub struct Runner {
    pool: Option<Pool>,
}

impl Runner {
    /// Runs `work` to its end. A panic comes back as [`Error::Internal`].
    pub fn run<T: Send>(
        &mut self,
        limits: Limits,
        monitor: &mut dyn Monitor,
        work: impl FnOnce(&Job) -> Result<T> + Send,
    ) -> Result<T> {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let threads = limits.threads.unwrap_or_else(cores);
        let pool = match &mut self.pool {
            Some(pool) if pool.handles.len() == threads => pool,
            other => other.insert(Pool::new(threads)?),
        };
        let (caller, requests) = channel();
        let job = Job {
            budget: Budget::new(limits.memory.unwrap_or_else(|| available_memory() / 4 * 3)),
            progress: Default::default(),
            cancelled: false.into(),
            caller,
        };
        if !monitor.progress(0.0, "Starting") {
            return Err(Error::Cancelled);
        }
        let mut outcome = Err(Error::Cancelled);
        pool.threads.as_ref().expect("set until dropped").in_place_scope(|scope| {
            // Owned here, so that workers are not left waiting if the monitor panics.
            let requests = requests;
            scope.spawn(|_| {
                outcome = catch_panic(|| work(&job));
                let _ = job.caller.send(Request::Finish);
            });
            let mut due = Instant::now() + REPORT_EVERY;
            loop {
                match requests.recv_timeout(due.saturating_duration_since(Instant::now())) {
                    Ok(Request::Finish) => break,
                    Ok(Request::Note(line)) => monitor.note(&line),
                    Ok(Request::Call(call)) => call(),
                    Err(_) => {}
                }
                if Instant::now() >= due {
                    let (fraction, stage) = job.progress.now();
                    if !monitor.progress(fraction, stage) {
                        job.cancelled.store(true, Ordering::Relaxed);
                    }
                    due = Instant::now() + REPORT_EVERY;
                }
            }
        });
        if outcome.is_ok() {
            monitor.progress(1.0, "Done");
        }
        outcome
    }
}

impl Job {
    /// Runs `work` with default limits and nobody watching, for tests and examples.
    pub fn run<T: Send>(work: impl FnOnce(&Job) -> Result<T> + Send) -> Result<T> {
        Runner::default().run(Limits::default(), &mut Silent, work)
    }
}

/// Turns a panic into an error.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
        let text = text.or_else(|| panic.downcast_ref::<String>().cloned());
        Err(Error::Internal(text.unwrap_or_else(|| "unknown panic".into())))
    })
}

fn available_memory() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    // A container's file cache counts as used, but gives way; its processes' own memory does not.
    let container =
        system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    system.available_memory().min(container.unwrap_or(u64::MAX)) as usize
}

/// A pool whose threads have ended when it is dropped, so that none outlives the host's use of us.
struct Pool {
    threads: Option<ThreadPool>,
    handles: Vec<JoinHandle<()>>,
}

impl Pool {
    fn new(count: usize) -> Result<Self> {
        // The standard library keeps a host thread's handle by a pointer that leak checkers doubt.
        static FIRST_CALLER: std::sync::OnceLock<thread::Thread> = std::sync::OnceLock::new();
        FIRST_CALLER.get_or_init(thread::current);
        let mut handles = Vec::new();
        let threads = ThreadPoolBuilder::new()
            .num_threads(count)
            .spawn_handler(|worker| {
                let builder = thread::Builder::new().name("arpent".into()).stack_size(8 << 20);
                handles.push(builder.spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .map_err(|cause| Error::Memory(format!("cannot start {count} threads: {cause}")))?;
        Ok(Self { threads: Some(threads), handles })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.threads = None;
        for handle in self.handles.drain(..) {
            let _ = handle.join();
        }
        // The ended threads' records are freed only when somebody next tidies up.
        (0..4).for_each(|_| crossbeam_epoch::pin().flush());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct CancelAfter(usize);

    impl Monitor for CancelAfter {
        fn progress(&mut self, _: f64, _: &str) -> bool {
            self.0 = self.0.saturating_sub(1);
            self.0 > 0
        }
        fn note(&mut self, _: &str) {}
    }

    #[test]
    fn a_panic_on_a_worker_is_an_error_and_the_pool_lives_on() {
        let mut runner = Runner::default();
        let failed = runner.run(Limits::default(), &mut Silent, |job| {
            job.map(&[1, 2, 3], |&item| if item == 2 { panic!("two") } else { Ok(item) })
        });
        assert_eq!(failed, Err(Error::Internal("two".into())));
        assert_eq!(runner.run(Limits::default(), &mut Silent, |_| Ok(7)), Ok(7));
    }

    #[test]
    fn the_monitor_cancels_endless_work() {
        let outcome: Result<()> =
            Runner::default().run(Limits::default(), &mut CancelAfter(2), |job| {
                loop {
                    job.check()?;
                    thread::yield_now();
                }
            });
        assert_eq!(outcome, Err(Error::Cancelled));
    }

    #[test]
    fn host_calls_run_on_the_calling_thread() {
        let seen = Job::run(|job| job.on_caller(|| Ok(thread::current().id())));
        assert_eq!(seen, Ok(thread::current().id()));
    }
}
