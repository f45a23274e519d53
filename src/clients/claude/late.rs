//! Claude Code writes its transcript about ten times a second, and less often on a busy machine. So a
//! hook may start before its call is there.

use std::thread;
use std::time::Duration;

/// Looks after each pause, until it finds something or has paused that many times.
pub fn look_again<T>(pause: Duration, times: usize, look: impl Fn() -> Option<T>) -> Option<T> {
    (0..times).find_map(|_| {
        thread::sleep(pause);
        look()
    })
}
