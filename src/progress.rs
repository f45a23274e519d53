//! Shows a person at a terminal that catching up is taking a while.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Most commands catch up in milliseconds, and a bar would only flicker.
const PATIENCE: Duration = Duration::from_millis(250);

/// A bar on stderr, if that is a terminal. It is cleared when this is dropped.
pub struct Progress {
    label: &'static str,
    total: u64,
    began: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(label: &'static str, total: u64) -> Self {
        Self { label, total, began: Instant::now(), bar: None }
    }

    pub fn set(&mut self, done: u64) {
        if self.began.elapsed() < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%");
            ProgressBar::new(self.total)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_message(self.label)
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(done);
    }
}
