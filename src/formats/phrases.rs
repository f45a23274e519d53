//! One-line wordings that several views share.

use crate::model::{Handoff, Item, Kind};
use crate::text::{clip, counted, inline, length};

/// An item with its reason, in at most `limit` characters. The reason is cut before the text is.
pub fn gist(item: &Item, limit: usize) -> String {
    /// A reason cut shorter than this says nothing.
    const SHORTEST_ASIDE: usize = 24;
    let details = &item.details;
    let mut text = inline(&item.text);
    if !item.scope.is_empty() {
        text = format!("In {}/: {text}", inline(&item.scope));
    }
    let mut asides =
        vec![if item.kind == Kind::Worked { &details.evidence } else { &details.why }.clone()];
    if !details.options.is_empty() {
        asides.insert(0, details.options.join(" / "));
    }
    if !details.rejected.is_empty() {
        asides.push(format!("rejected: {}", details.rejected.join(", ")));
    }
    let aside = joined(&asides, "; ");
    let room = limit.saturating_sub(length(&text) + " ()".len());
    if aside.is_empty() || room < SHORTEST_ASIDE.min(length(&aside)) {
        return clip(&text, limit);
    }
    format!("{} ({})", without_stop(&text), clip(&aside, room))
}

/// [`gist`], after a word for what the item is wherever its text alone would mislead.
pub fn labelled(item: &Item, limit: usize) -> String {
    let label = match item.kind {
        Kind::Failed => "Failed: ",
        Kind::Blocker => "Blocked: ",
        Kind::Untried => "Untried: ",
        Kind::Worked => "Worked: ",
        Kind::Task => "To do: ",
        _ => "",
    };
    format!("{label}{}", gist(item, limit.saturating_sub(label.len())))
}

/// Where the work stands, with what remains unless the state already names it.
pub fn state(handoff: &Handoff, limit: usize) -> String {
    let mut parts = vec![handoff.state.clone()];
    if handoff.state.is_empty() && !handoff.completed.is_empty() {
        parts.push(format!("Completed: {}", joined(&handoff.completed, ", ")));
    }
    let told = handoff.state.to_lowercase();
    if !handoff.remaining.iter().all(|step| told.contains(&step.to_lowercase())) {
        let tally = tally(handoff).filter(|tally| !told.contains(tally));
        let label =
            tally.map_or("Remaining".to_owned(), |tally| format!("{tally} done; remaining"));
        parts.push(format!("{label}: {}", joined(&handoff.remaining, ", ")));
    }
    parts.retain(|part| !part.is_empty());
    clip(&if parts.len() == 1 { parts.concat() } else { joined(&parts, ". ") }, limit)
}

/// `7 of 12`, counted from the lists unless the writer did their own counting.
pub fn tally(handoff: &Handoff) -> Option<String> {
    let steps = || handoff.completed.iter().chain(&handoff.remaining);
    let has_number =
        |text: &String| text.split_whitespace().any(|word| word.parse::<u32>().is_ok());
    let (done, all) = (handoff.completed.len(), steps().count());
    let tally = format!("{done} of {all}");
    let agrees = !has_number(&handoff.state) || handoff.state.contains(&tally);
    (0 < done && done < all && agrees && !steps().chain([&handoff.goal]).any(has_number))
        .then_some(tally)
}

/// `3 turns and 1 commit ago`, or nothing if neither has passed.
pub fn staleness(turns: usize, commits: usize) -> Option<String> {
    let passed = [(turns, "turn"), (commits, "commit")].into_iter().filter(|(count, _)| *count > 0);
    let passed: Vec<_> = passed.map(|(count, noun)| counted(count, noun)).collect();
    (!passed.is_empty()).then(|| format!("{} ago", passed.join(" and ")))
}

/// The parts that are not empty, on one line and without their own full stops.
pub fn joined(parts: &[String], separator: &str) -> String {
    let parts: Vec<_> =
        parts.iter().filter(|part| !part.is_empty()).map(|part| without_stop(part)).collect();
    inline(&parts.join(separator))
}

/// `167k`, for a count of tokens.
pub fn thousands(count: u64) -> String {
    format!("{}k", count.div_ceil(1000))
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn without_stop(text: &str) -> &str {
    text.strip_suffix('.').filter(|rest| !rest.ends_with(['.', ' '])).unwrap_or(text)
}
