//! Any first line as a guard's pattern, and the rest as a shell line or a path.

#![no_main]

use std::time::{Duration, Instant};

use session_ledger::guard::{matcher, shell};
use session_ledger::model::{Pattern, ToolCall};

/// The parser panics on some lines, such as a redirection from a descriptor of thirty digits. It has
/// a thread of its own, so such a line is simply one that cannot be read. Any other panic is a find.
fn allow_parser_panics() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("brush-parser")) {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: allow_parser_panics(), |input: &str| {
    let (typed, line) = input.split_once('\n').unwrap_or(("git push", input));
    let start = Instant::now();
    let commands = shell::commands(line);
    assert!(start.elapsed() < Duration::from_millis(1_900), "the line reached the last resort");
    for command in &commands {
        matcher::switches_to(command, |_| false);
    }

    let Ok(Pattern { action, .. }) = typed.parse() else { return };
    let passes_sieve = |call: ToolCall| action.signs().iter().all(|sign| call.outline().contains(sign));
    // The sieve may miss a word that is spelt with escapes, or whose lower case depends on its neighbours.
    let is_plain = input.is_ascii() && !input.contains("$'") && !input.contains('\\');
    if commands.iter().any(|command| matcher::runs(&action, command)) && is_plain {
        assert!(passes_sieve(ToolCall::Shell(line.to_owned())));
    }
    if matcher::edits(&action, line) && is_plain {
        assert!(passes_sieve(ToolCall::Edit(vec![line.to_owned()])));
    }
});
