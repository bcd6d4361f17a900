//! What every computation needs: errors, threads, progress, cancellation and a memory budget.

mod budget;
mod error;
mod parallel;
mod progress;
mod runner;

pub use budget::{Budget, Bytes, Reservation, Spill};
pub use error::{Error, Result, nearest_name};
pub use progress::Pass;
pub use runner::{Limits, Monitor, Runner, Silent, catch_panic};

use progress::Progress;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};

/// One running computation, shared by its worker threads.
pub struct Job {
    budget: Arc<Budget>,
    progress: Progress,
    cancelled: AtomicBool,
    caller: Sender<Request>,
}

/// What workers ask of the thread that started the job.
enum Request {
    Note(String),
    Call(Box<dyn FnOnce() + Send>),
    Finish,
}

impl Job {
    pub fn budget(&self) -> &Arc<Budget> {
        &self.budget
    }

    /// Fails once the job is cancelled. Long loops call this, or [`Pass::tick`].
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    /// Tells the user one line.
    pub fn note(&self, line: impl Into<String>) {
        // The caller listens for as long as the job exists.
        let _ = self.caller.send(Request::Note(line.into()));
    }

    /// Runs `call` on the thread that started the job, the only one that may touch the host's objects.
    pub fn on_caller<T: Send + 'static>(
        &self,
        call: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = channel();
        let _ = self.caller.send(Request::Call(Box::new(move || {
            let _ = reply.send(catch_panic(call));
        })));
        answer.recv().unwrap_or(Err(Error::Cancelled))
    }
}
