//! Progress as one fraction that never goes back.
//!
//! A tool divides 0..1 into named stages. Algorithms know nothing of that: they make counted
//! passes, and each pass takes its share of the current stage.

use super::{Job, Result};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub(super) struct Progress(Mutex<State>);

#[derive(Default)]
struct State {
    stage: &'static str,
    stage_end: f64,
    passes_left: usize,
    pass_start: f64,
    pass_end: f64,
    total: usize,
    done: Arc<AtomicUsize>,
}

impl Progress {
    pub(super) fn now(&self) -> (f64, &'static str) {
        let state = self.0.lock().unwrap();
        let share = state.done.load(Ordering::Relaxed) as f64 / state.total.max(1) as f64;
        let span = state.pass_end - state.pass_start;
        (state.pass_start + span * share.min(1.0), state.stage)
    }
}

/// A counted loop in progress.
pub struct Pass<'a> {
    job: &'a Job,
    done: Arc<AtomicUsize>,
}

impl Pass<'_> {
    /// Counts one step, and fails if the job is cancelled.
    pub fn tick(&self) -> Result<()> {
        self.done.fetch_add(1, Ordering::Relaxed);
        self.job.check()
    }

    pub fn done(&self) -> usize {
        self.done.load(Ordering::Relaxed)
    }
}

impl Job {
    /// Starts a stage that ends when the whole job is `until` done.
    pub fn stage(&self, name: &'static str, until: f64) {
        let mut state = self.progress.0.lock().unwrap();
        let start = state.stage_end;
        *state = State {
            stage: name,
            stage_end: until.max(start),
            pass_start: start,
            pass_end: start,
            ..State::default()
        };
    }

    /// Says that the rest of the stage takes `count` passes rather than one.
    /// The first to speak in a stage knows most, so a later, smaller count is ignored.
    pub fn expect_passes(&self, count: usize) {
        let mut state = self.progress.0.lock().unwrap();
        state.passes_left = state.passes_left.max(count);
    }

    /// Starts a pass of `total` steps.
    pub fn pass(&self, total: usize) -> Pass<'_> {
        let mut state = self.progress.0.lock().unwrap();
        state.pass_start = state.pass_end;
        state.pass_end += (state.stage_end - state.pass_end) / state.passes_left.max(1) as f64;
        state.passes_left = state.passes_left.saturating_sub(1);
        state.total = total;
        state.done = Arc::default();
        Pass { job: self, done: state.done.clone() }
    }
}
