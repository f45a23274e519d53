//! Tells the person's words from what plugins put into their turn.
//!
//! OpenCode stores a plugin's text as if the person had typed it, unless the plugin marks it as
//! `synthetic`. Many do not, so their text is recognised by how they lay it out.

use crate::clients::shared::speaker;
use crate::text::markup;

/// What plugins put between their own text and the person's, before it or after it.
const DIVIDER: &str = "\n\n---\n\n";

/// Words in the heading of a plugin's order, as in `[SYSTEM DIRECTIVE: TODO CONTINUATION]`.
const ORDER_HEADINGS: [&str; 5] =
    ["DIRECTIVE", "SYSTEM REMINDER", "CONTINUATION", "BACKGROUND TASK", "ITERATION"];

/// What the person typed of one text of a prompt. None if it is all a plugin's or the client's.
pub fn typed(text: &str) -> Option<String> {
    if is_marked_internal(text) {
        return None;
    }
    let text = markup::without(text, "", |wrapper| {
        wrapper.has_compound_name() && (is_mode(wrapper.name) || wrapper.name.ends_with("hook"))
    });
    let sections = sections(&text);
    let is_added = |section: &str| {
        heading(section).is_some_and(|name| is_order(name) || (is_mode(name) && sections.len() > 1))
            || speaker::typed(section, false).is_none()
    };
    let own: Vec<_> = sections.iter().copied().filter(|section| !is_added(section)).collect();
    speaker::typed(&own.join(DIVIDER), false)
}

/// Whether it ends with a comment such as `<!-- OMO_INTERNAL_INITIATOR -->`, by which a plugin
/// recognises its own prompts.
fn is_marked_internal(text: &str) -> bool {
    let comment = text.trim_end().strip_suffix("-->").and_then(|text| text.rsplit_once("<!--"));
    comment.is_some_and(|(_, words)| words.contains("_INTERNAL") || words.contains("INTERNAL_"))
}

/// Cuts the text at each divider, but never inside a wrapper.
fn sections(text: &str) -> Vec<&str> {
    let wrappers = markup::wrappers(text);
    let (mut sections, mut start) = (Vec::new(), 0);
    for (at, _) in text.match_indices(DIVIDER) {
        let nearest = wrappers.get(wrappers.partition_point(|wrapper| wrapper.span.end <= at));
        if nearest.is_none_or(|wrapper| at < wrapper.span.start) {
            sections.push(&text[start..at]);
            start = at + DIVIDER.len();
        }
    }
    sections.push(&text[start..]);
    sections
}

/// The words of a first line that is all in square brackets.
fn heading(section: &str) -> Option<&str> {
    section.trim_start().lines().next()?.trim_end().strip_prefix('[')?.strip_suffix(']')
}

fn is_order(heading: &str) -> bool {
    ORDER_HEADINGS.iter().any(|words| heading.contains(words))
}

/// A keyword in a prompt makes some plugins add instructions, under a name such as `search-mode`.
fn is_mode(name: &str) -> bool {
    name.ends_with("-mode")
}
