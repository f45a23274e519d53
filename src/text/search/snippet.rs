//! The part of a text that shows why it was found.

use std::collections::HashSet;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Terms;
use crate::text::{clip, inline};

/// One line of text, and the matches in it.
pub struct Snippet {
    text: String,
    matches: Vec<(Range<usize>, usize)>,
}

impl Snippet {
    /// The stretch of at most `width` columns that has the most terms.
    pub fn new(text: &str, terms: &Terms, width: usize) -> Self {
        let mut text = inline(text);
        if text.width() > width {
            let start = start(&text, terms, width);
            let rest = format!("{}{}", if start > 0 { "…" } else { "" }, &text[start..]);
            let mut room = width;
            let fits = |c: &&str| room.checked_sub(c.width()).map(|left| room = left).is_some();
            let fitting: usize =
                rest.graphemes(true).take_while(fits).map(|c| c.chars().count()).sum();
            let head: String = rest.chars().take(fitting + 2).collect();
            text = clip(&head, fitting);
        }
        Self { matches: terms.find(&text), text }
    }

    /// The line, with each match passed through `mark`.
    pub fn marked(&self, mark: impl Fn(&str) -> String) -> String {
        let (mut line, mut done) = (String::new(), 0);
        for (place, _) in &self.matches {
            if place.end > done {
                let start = place.start.max(done);
                line += &self.text[done..start];
                line += &mark(&self.text[start..place.end]);
                done = place.end;
            }
        }
        line + &self.text[done..]
    }
}

/// Where to begin: a few words before the first of the closest matches.
fn start(text: &str, terms: &Terms, width: usize) -> usize {
    let (matches, lead) = (terms.find(text), width / 4);
    let variety = |from: usize| {
        let end = matches[from].0.start + width - lead;
        let near = matches[from..].iter().take_while(|(place, _)| place.end <= end);
        near.map(|(_, term)| term).collect::<HashSet<_>>().len()
    };
    let Some(best) = (0..matches.len()).rev().max_by_key(|&from| variety(from)) else { return 0 };
    let place = &matches[best].0;
    if place.end < width - lead {
        return 0;
    }
    // Near the end of the text, there is room for more of what comes before.
    let earliest = place.start.saturating_sub(lead).min(text.len().saturating_sub(width - 1));
    let starts = text[..place.start].unicode_word_indices().map(|(at, _)| at);
    starts.rev().take_while(|&at| at >= earliest).last().unwrap_or(place.start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snippet(text: &str, typed: &str, width: usize) -> String {
        Snippet::new(text, &Terms::new(typed), width).marked(|found| format!("[{found}]"))
    }

    #[test]
    fn shows_the_stretch_with_the_most_terms() {
        let text =
            format!("A queue. {0}So the queue moves to Redis. {0}", "Other words. ".repeat(9));
        assert_eq!(snippet(&text, "redis queue", 40), "…So the [queue] moves to [Redis]. Other…");
        assert_eq!(snippet("Nothing here matches at all", "redis", 16), "Nothing here…");
    }

    #[test]
    fn fits_and_keeps_characters_whole_at_every_width() {
        let text = "👩‍👩‍👧 缓存改用 e\u{301}e\u{301} 👩‍👩‍👧👩‍👩‍👧 redis 👩‍👩‍👧 实现实现";
        for width in 4..40 {
            let line = Snippet::new(text, &Terms::new("redis"), width).marked(str::to_owned);
            assert!(line.width() <= width, "{line:?} is wider than {width}");
            let is_whole = |c: &str| c == "…" || text.graphemes(true).any(|whole| whole == c);
            assert!(line.graphemes(true).all(is_whole), "{line:?}");
        }
    }
}
