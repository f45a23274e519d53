//! Which of the model's replies made a tool call.

use std::path::Path;
use std::thread;
use std::time::Duration;

use super::transcript::Row;
use crate::clients::shared::json::each_record;
use crate::clients::shared::last_in;

/// A call's hook may start before the call is in the transcript, which is written about ten times a
/// second, and less often on a busy machine.
const PAUSE: Duration = Duration::from_millis(20);
const PAUSES: usize = 50;

/// The id of the message that holds the call. Each of a message's calls has a row of its own, and
/// the results of the earlier ones may stand between them.
pub fn with_call(transcript: &Path, call: &str) -> Option<String> {
    let look = || {
        last_in(transcript, &[call], |line| {
            let mut reply = None;
            each_record(line, |row: Row| {
                if row.message.content.of_type("tool_use").any(|made| made.id.name() == call) {
                    reply = row.message.id.text().map(String::from);
                }
            });
            reply
        })
    };
    let look_again = |_| {
        thread::sleep(PAUSE);
        look()
    };
    look().or_else(|| (0..PAUSES).find_map(look_again))
}
