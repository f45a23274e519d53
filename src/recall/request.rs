//! What a prompt asks for, when it also holds something pasted.

use crate::detect::own_words;
use crate::items::related::Terms;

/// More terms than this only add time, and matches by chance.
pub const MOST_TERMS: usize = 64;
const MOST_BYTES: usize = 8 << 10;

/// How much of a prompt is searched for the person's own sentences while the agent waits.
const MOST_SEARCHED_BYTES: usize = 64 << 10;

/// The ways to read a prompt. A score is shared out among the terms, so beside a paste the request
/// would count for little, and is also read alone.
pub fn readings(prompt: &str) -> Vec<Terms> {
    let whole = Terms::of(start(prompt), MOST_TERMS);
    if !whole.is_cut() && prompt.len() <= MOST_BYTES && !prompt.trim().contains('\n') {
        return vec![whole];
    }
    let searched = &prompt[..prompt.floor_char_boundary(MOST_SEARCHED_BYTES)];
    let typed = Terms::of(&own_words(searched), MOST_TERMS);
    let mut readings = Vec::new();
    if typed.is_cut() || searched.len() < prompt.len() {
        // Pasted prose looks like typing, but people ask at the very start or the very end.
        let mut lines = prompt.trim().lines();
        let edges = [lines.next(), lines.next_back()].into_iter().flatten();
        let own = |line: &str| {
            own_words(&line[line.ceil_char_boundary(line.len().saturating_sub(MOST_BYTES))..])
        };
        readings.extend(edges.map(|line| Terms::of(&own(line), MOST_TERMS)));
    }
    if typed != whole {
        readings.push(typed);
    }
    // An error message or a piece of code may itself name what an item is about.
    readings.push(whole);
    readings
}

pub fn start(prompt: &str) -> &str {
    &prompt[..prompt.floor_char_boundary(MOST_BYTES)]
}
