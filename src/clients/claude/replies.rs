//! Which of the model's replies made a tool call.

use std::path::Path;
use std::time::Duration;

use super::late::look_again;
use super::transcript::Row;
use crate::clients::shared::json::each_record;
use crate::clients::shared::last_in;

/// Giving up lets a guarded call through, so it is waited for up to a second.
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
    look().or_else(|| look_again(PAUSE, PAUSES, look))
}
