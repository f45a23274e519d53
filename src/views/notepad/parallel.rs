//! Two jobs at once, where one of them only waits for git.

use std::{panic, thread};

/// Runs `there` on another thread while `here` runs on this one; afterwards if none can be started.
pub fn in_parallel<A, B: Send>(here: impl FnOnce() -> A, there: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, &there);
        let own = here();
        match other {
            Ok(other) => (own, other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))),
            Err(_) => (own, there()),
        }
    })
}
