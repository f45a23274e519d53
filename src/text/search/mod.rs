//! What search compares: the tokens of a stored text, and the terms of what someone typed.

mod snippet;
mod terms;

use super::words::{each_word, is_cjk, stem, words};
pub use snippet::Snippet;
pub use terms::{Term, Terms};

/// Anything longer is a hash or a blob, which its start tells from any other.
const TOKEN_CHARS: usize = 40;

/// The text as the index takes it: its tokens, with a space after each.
pub fn tokens(text: &str) -> String {
    let mut tokens = String::with_capacity(text.len());
    let mut add = |token: String| tokens.extend([&token, " "]);
    each_word(text, |word| add(token(word)));
    // Other spellings go last, where they do not come between the words of a phrase.
    let is_plain = |byte: u8| byte.is_ascii_lowercase();
    let pieces = text.split_ascii_whitespace().filter(|piece| !piece.bytes().all(is_plain));
    pieces.flat_map(runs).filter_map(|(_, run)| other_spelling(run)).for_each(add);
    tokens
}

/// The token of one of [`words`].
pub fn token(word: &str) -> String {
    match word.char_indices().nth(TOKEN_CHARS) {
        Some((end, _)) => word[..end].to_owned(),
        None if word.len() > 2 && word.is_ascii() => stem(word),
        None => word.to_owned(),
    }
}

/// What [`words`] loses of a run: `C++` whole, `GitHub` in one piece, and the one character of a
/// CJK run that starts no pair.
fn other_spelling(run: &str) -> Option<String> {
    let has_hump =
        || run.chars().zip(run.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    let name = run.trim_end_matches(['+', '#']);
    if name != run {
        Some(token(&words(name).concat()) + &run[name.len()..])
    } else if run.starts_with(is_cjk) {
        words(run).pop()?.chars().nth(1).map(String::from)
    } else {
        has_hump().then(|| token(&words(run).concat()))
    }
}

/// Each stretch of letters and digits, with its offset. `++` and `#` stay on a language's name.
fn runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find(char::is_alphanumeric)?;
        let rest = &text[start..];
        let unspaced = rest.starts_with(is_cjk);
        let is_mark = |c| unicode_normalization::char::is_combining_mark(c);
        let ends = |c: char| !is_mark(c) && (!c.is_alphanumeric() || is_cjk(c) != unspaced);
        let end = rest.find(ends).unwrap_or(rest.len());
        let sign = ["++", "#"].into_iter().find(|sign| {
            let after = rest[end..].strip_prefix(sign);
            !unspaced
                && after.is_some_and(|after| {
                    *sign == "++" || !after.starts_with(|c: char| c.is_ascii_alphanumeric())
                })
        });
        from = start + end + sign.map_or(0, str::len);
        Some((start, &text[start..from]))
    })
}

#[cfg(test)]
mod tests {
    use super::tokens;

    #[test]
    fn stems_come_in_order_and_other_spellings_after_them() {
        for (text, expected) in [
            ("Caching queues", "cach queue "),
            ("GitHub runs C++, not C#.", "git hub run c not c github c++ c# "),
            ("page#anchor", "page anchor "),
            ("缓存改用redis", "缓存 存改 改用 redi 用 "),
            ("* \" ?", ""),
        ] {
            assert_eq!(tokens(text), expected);
        }
    }
}
