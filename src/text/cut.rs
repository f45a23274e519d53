//! Measuring and shortening text.

use unicode_segmentation::UnicodeSegmentation;

use super::inline;

/// Length in characters, the unit of every budget.
pub fn length(text: &str) -> usize {
    text.chars().count()
}

/// The text on one line in at most `limit` characters, cut between words and ending in `…` if cut.
pub fn clip(text: &str, limit: usize) -> String {
    let text = inline(text);
    if length(&text) <= limit {
        return text;
    }
    let fitting = |pieces: &mut dyn Iterator<Item = &str>| {
        let mut room = limit.saturating_sub(1);
        let fits = |piece: &&str| room.checked_sub(length(piece)).map(|left| room = left).is_some();
        pieces.take_while(fits).collect::<String>()
    };
    // Text without spaces, such as Chinese or a URL, has to be cut at a finer grain.
    let mut kept = fitting(&mut text.split_inclusive(' '));
    if length(&kept) < limit / 2 {
        kept = fitting(&mut text.split_word_bounds());
    }
    if kept.is_empty() {
        kept = fitting(&mut text.graphemes(true));
    }
    let ellipsis = if limit == 0 { "" } else { "…" };
    format!("{}{ellipsis}", kept.trim_end_matches([' ', ',', ';', ':']))
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `48,200`.
pub fn grouped(number: u64) -> String {
    match number / 1_000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1_000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_between_words() {
        assert_eq!(clip("queue events, in Postgres", 16), "queue events…");
        assert_eq!(clip("缓存改用数据库实现", 5), "缓存改用…");
        assert_eq!(clip("short", 5), "short");
    }

    #[test]
    fn never_splits_a_character_at_any_limit() {
        let family = "👩‍👩‍👧";
        let text = format!("{family}{family} e\u{301}{family}x {family}");
        for limit in 0..30 {
            let cut = clip(&text, limit);
            assert!(length(&cut) <= limit, "{cut:?} is over {limit}");
            let whole = |piece: &str| piece == "…" || text.graphemes(true).any(|g| g == piece);
            assert!(cut.graphemes(true).all(whole), "{cut:?}");
        }
    }
}
