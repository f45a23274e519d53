//! What the index holds of a text. A word gives the same token whatever stands around it, so
//! nothing stored depends on guessing a language or on where a dictionary breaks words.
//!
//! A change here leaves stored indexes stale, and needs a migration that fills `stale_search`.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use crate::text::words::{Stems, each_word, is_unspaced, stem, words};

/// Anything longer is a hash or a blob, and its start is enough to identify it.
const TOKEN_CHARS: usize = 40;

/// A stem of fewer letters would join words that have nothing in common.
const SHORTEST_STEM: usize = 3;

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
    thread_local!(static KNOWN: Stems = Stems::default());
    match word.char_indices().nth(TOKEN_CHARS) {
        Some((end, _)) => word[..end].to_owned(),
        None if word.len() > 2 && word.is_ascii() => stem(word),
        None if word.is_ascii() || word.starts_with(is_unspaced) => word.to_owned(),
        None => KNOWN.with(|known| known.of(word, stem_by_script)),
    }
}

/// A script with one main language tells which stemmer to use. Latin letters do not, so those
/// languages' endings are left to [`Term::prefix`](super::Term::prefix).
fn stem_by_script(word: &str) -> String {
    let algorithm = match word.chars().next() {
        Some('\u{370}'..='\u{3ff}') => Algorithm::Greek,
        Some('\u{400}'..='\u{4ff}') => Algorithm::Russian,
        Some('\u{620}'..='\u{6ff}') => Algorithm::Arabic,
        Some('\u{5d0}'..='\u{5ea}') => return without_hebrew_prefixes(word).to_owned(),
        Some('\u{900}'..='\u{97f}') => return without_hindi_ending(word).to_owned(),
        Some('\u{b80}'..='\u{bff}') => Algorithm::Tamil,
        // Neither survives a change of case: `ı` comes back from `I` as `i`.
        _ if word.contains(['ı', 'ß']) => {
            return token(&word.replace('ı', "i").replace('ß', "ss"));
        }
        _ => return word.to_owned(),
    };
    // Stemming until nothing changes brings together forms that one pass leaves apart: `токены`
    // gives `токен`, which by itself gives `ток`.
    let (stemmer, mut stem) = (Stemmer::create(algorithm), word.to_owned());
    loop {
        let shorter = stemmer.stem(&stem);
        if shorter.len() >= stem.len() || !is_long_enough(&shorter) {
            return stem;
        }
        stem = shorter.into_owned();
    }
}

/// Hebrew writes "and", "the", "in" and "to" as a letter on the front of a word.
fn without_hebrew_prefixes(mut word: &str) -> &str {
    while let Some(rest) =
        word.strip_prefix(['ו', 'ה', 'ב', 'ל']).filter(|rest| is_long_enough(rest))
    {
        word = rest;
    }
    word
}

/// Hindi endings are vowels, with a `य` between two of them.
fn without_hindi_ending(word: &str) -> &str {
    let bare = word.trim_end_matches(|c| is_combining_mark(c) || matches!(c, 'ए' | 'ओ'));
    Some(bare.strip_suffix("िय").unwrap_or(bare))
        .filter(|bare| is_long_enough(bare))
        .unwrap_or(word)
}

fn is_long_enough(stem: &str) -> bool {
    stem.chars().count() >= SHORTEST_STEM
}

/// What [`words`] loses of a run: `C++` whole, `GitHub` in one piece, and the one character of an
/// unspaced run that starts no pair.
pub fn other_spelling(run: &str) -> Option<String> {
    let has_hump =
        || run.chars().zip(run.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    let name = run.trim_end_matches(['+', '#']);
    if name != run {
        Some(token(&words(name).concat()) + &run[name.len()..])
    } else if run.starts_with(is_unspaced) {
        words(run).pop()?.chars().nth(1).map(String::from)
    } else {
        has_hump().then(|| token(&words(run).concat()))
    }
}

/// Each stretch of letters and digits, with its offset. `++` and `#` stay on a language's name.
pub fn runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find(char::is_alphanumeric)?;
        let rest = &text[start..];
        let unspaced = rest.starts_with(is_unspaced);
        let ends =
            |c: char| !is_combining_mark(c) && (!c.is_alphanumeric() || is_unspaced(c) != unspaced);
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
            ("миграции миграцией токен токены", "миграц миграц ток ток "),
            ("الجدول جدول", "جدول جدول "),
            ("राशि राशियों החשבון חשבון", "राश राश חשבון חשבון "),
            ("Straße STRASSE", "strass strass "),
            ("* \" ?", ""),
        ] {
            assert_eq!(tokens(text), expected);
        }
    }
}
