//! The form of an item's text that its hash covers. Part of the hash recipe: never change it.

use unicode_normalization::UnicodeNormalization;

const CLOSING: [char; 10] = ['.', ',', ';', ':', '!', '?', '…', '。', '！', '？'];

/// Folds Unicode form, letter case, spacing and closing punctuation, and nothing else.
pub fn normalise(text: &str) -> String {
    let folded: String = text.to_lowercase().nfc().collect();
    let spaced = folded.split_whitespace().collect::<Vec<_>>().join(" ");
    let bare = spaced.trim_end_matches(CLOSING);
    // Dots that stand alone are a path, as in `git add .`.
    let is_path = bare.ends_with(' ') && spaced[bare.len()..].starts_with('.');
    if bare.is_empty() || is_path { spaced } else { bare.trim_end().to_owned() }
}

#[cfg(test)]
mod tests {
    use super::normalise;

    #[test]
    fn spelling_is_folded() {
        assert_eq!(normalise("  Use\tthe CAFE\u{301}\n table. "), "use the café table");
        assert_eq!(normalise("On garde Redis ?"), "on garde redis");
        assert_eq!(normalise("缓存改用redis。"), "缓存改用redis");
    }

    #[test]
    fn meaning_is_not() {
        for (a, b) in
            [("C", "C++"), ("1.5", "15"), ("git add .", "git add"), ("x²", "x2"), ("?", "!")]
        {
            assert_ne!(normalise(a), normalise(b));
        }
    }
}
