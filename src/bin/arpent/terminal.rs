//! Progress and messages on standard error, and Ctrl-C.

use arpent::job::Monitor;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const STEPS: u64 = 1000;

pub struct Terminal {
    bar: ProgressBar,
    quiet: bool,
    interrupted: Arc<AtomicBool>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let interrupted = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            // The first signal lets the job tidy up; a second does not wait for it.
            flag::register_conditional_shutdown(signal, 1, interrupted.clone())
                .and_then(|_| flag::register(signal, interrupted.clone()))
                .expect("these signals can be handled");
        }
        // A panic comes back as an error, and is printed as one.
        if std::env::var_os("RUST_BACKTRACE").is_none() {
            std::panic::set_hook(Box::new(|_| {}));
        }
        let style = ProgressStyle::with_template("{msg:18} [{bar:40}] {percent:>3}%  {elapsed}")
            .expect("a valid template");
        let target =
            if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let bar = ProgressBar::with_draw_target(Some(STEPS), target);
        Self {
            bar: bar.with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear),
            quiet,
            interrupted,
        }
    }
}

impl Monitor for Terminal {
    fn progress(&mut self, fraction: f64, stage: &str) -> bool {
        self.bar.set_message(stage.to_string());
        self.bar.set_position((fraction * STEPS as f64) as u64);
        !self.interrupted.load(Ordering::Relaxed)
    }

    fn note(&mut self, line: &str) {
        if !self.quiet {
            let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{line}"));
        }
    }
}
