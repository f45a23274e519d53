//! One-line wordings that several views share.

use crate::detect::{Subject, is_plain_statement, unnumbered};
use crate::model::{By, Handoff, Item, Kind, Status};
use crate::text::words::words;
use crate::text::{clip, counted, inline, length};

/// A reason or a quote that is cut shorter than this says nothing.
const SHORTEST_ASIDE: usize = 24;

/// An item with its reason, in at most `limit` characters. The reason is cut before the text is.
pub fn gist(item: &Item, limit: usize) -> String {
    let mut text = inline(&item.text);
    if !item.scope.is_empty() {
        text = format!("In {}/: {text}", inline(&item.scope));
    }
    let aside = aside(item);
    let room = limit.saturating_sub(length(&text) + " ()".len());
    if aside.is_empty() || room < SHORTEST_ASIDE.min(length(&aside)) {
        return clip(&text, limit);
    }
    format!("{} ({})", without_stop(&text), clip(&aside, room))
}

/// What goes in brackets after an item. A reason that someone else added comes last, as theirs.
fn aside(item: &Item) -> String {
    let details = &item.details;
    let mut own = vec![details.options.join(" / ")];
    let mut added = Vec::new();
    let unshown = if item.kind == Kind::Worked { "why" } else { "evidence" };
    for (name, text) in details.reasons() {
        if name != unshown && !text.is_empty() {
            let side = if item.reasons_by.contains_key(name) { &mut added } else { &mut own };
            side.push(if name == "rejected" { format!("rejected: {text}") } else { text });
        }
    }
    let other = item.reasons_by.values().next().filter(|_| !added.is_empty());
    // The item does not say which of its details are the teammate's.
    let name = |by: By| if item.amended_by().is_some() { "someone else" } else { by.in_words() };
    own.extend(other.map(|&by| format!("{} adds: {}", name(by), joined(&added, "; "))));
    joined(&own, "; ")
}

/// [`gist`], with a label in front where the text alone would mislead.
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

/// [`labelled`], and then [`quote_to_show`] if there is room. It is for a line that is about to be
/// acted on: a brief has dozens, and only says once that an agent worded them.
pub fn with_quote(item: &Item, limit: usize) -> String {
    let room = limit.saturating_sub(length(&item.text) + length(&their_words("")));
    let quote = quote_to_show(item).filter(|_| room >= SHORTEST_ASIDE);
    let quote = quote.map(|quote| their_words(&clip(quote, room))).unwrap_or_default();
    labelled(item, limit.saturating_sub(length(&quote))) + &quote
}

/// A quote, as it follows an item's text.
pub fn their_words(quote: &str) -> String {
    format!(" (their words: \"{quote}\")")
}

/// The person's quote, if word rules cannot tell that the item says the same. Its reader can.
pub fn quote_to_show(item: &Item) -> Option<&str> {
    let quote = item.quote.as_deref().filter(|quote| words(quote) != words(&item.text))?;
    let about = Subject::of(&item.text);
    let is_related = about.shared(&Subject::of(quote)) >= about.size().min(2);
    (!is_related || !is_plain_statement(quote)).then_some(quote)
}

/// An answer, and if it is a bare number the options that it may pick from. Which it means is left
/// open, since "2" also answers "How many?".
pub fn answer_with_options(question: &Item, answer: &str) -> String {
    let options = &question.details.options;
    if !answer.trim().parse().is_ok_and(|number| (1..=options.len()).contains(&number)) {
        return answer.to_owned();
    }
    let numbered =
        (1..).zip(options).map(|(number, option)| format!("{number}. {}", unnumbered(option)));
    format!("{} (the options: {})", answer.trim(), joined(&Vec::from_iter(numbered), "; "))
}

/// An item's caveats on one line, if it has any.
pub fn caveats(item: &Item) -> Option<String> {
    (!item.caveats.is_empty()).then(|| item.caveats.join("; "))
}

/// Where the work stands. What remains is added if the state does not name it and there is room.
pub fn state(handoff: &Handoff, limit: usize) -> String {
    let mut state = handoff.state.clone();
    if state.is_empty() && !handoff.completed.is_empty() {
        state = format!("Completed: {}", steps(&handoff.completed));
    }
    let told = handoff.state.to_lowercase();
    if !handoff.remaining.iter().all(|step| told.contains(&step.to_lowercase())) {
        let tally = tally(handoff).filter(|tally| !told.contains(tally));
        let label =
            tally.map_or("Remaining".to_owned(), |tally| format!("{tally} done; remaining"));
        let whole =
            joined(&[state.clone(), format!("{label}: {}", steps(&handoff.remaining))], ". ");
        if length(&whole) <= limit || length(&state) < limit / 2 {
            state = whole;
        }
    }
    clip(&state, limit)
}

/// A list of steps, with a separator that none of them holds.
pub fn steps(steps: &[String]) -> String {
    joined(steps, if steps.iter().any(|step| step.contains(',')) { "; " } else { ", " })
}

/// `7 of 12`. Only a list of names is counted, and only if its writer did not do the counting:
/// steps in prose are of all sizes, and their number would mislead.
pub fn tally(handoff: &Handoff) -> Option<String> {
    let has_number =
        |text: &String| text.split_whitespace().any(|word| word.parse::<u32>().is_ok());
    let is_name = |step: &String| step.split_whitespace().count() <= 2 && !has_number(step);
    let (done, left) = (handoff.completed.len(), handoff.remaining.len());
    let tally = format!("{done} of {}", done + left);
    let agrees = !has_number(&handoff.state) || handoff.state.contains(&tally);
    let are_names = handoff.completed.iter().chain(&handoff.remaining).all(is_name);
    (done > 0 && left > 0 && are_names && agrees && !has_number(&handoff.goal)).then_some(tally)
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

/// An item's status, and how to bring it back.
pub fn revival(item: &Item) -> String {
    let how = match item.status {
        Status::Superseded => format!(
            "to go back, state it with `supersedes` and the id that `ledger show {}` gives as current",
            item.id
        ),
        Status::Answered | Status::Dropped => {
            format!("`ledger questions reopen {}` revives it", item.id)
        }
        _ => "`ledger add` with the same words revives it".to_owned(),
    };
    format!("{}; {how}", item.status)
}
