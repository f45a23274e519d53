//! How much a value looks like a secret, whatever stands around it.

use super::noise::{is_generated, is_scrambled, looks_random, pieces};
use super::value::{is_amount, is_expression, is_location, is_placeholder};

/// What people add to a password when a form demands a symbol, and code seldom has in a name.
const SYMBOLS: [char; 8] = ['!', '@', '#', '$', '%', '^', '&', '*'];

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// Long noise in both cases, as most keys are.
    Generated,
    /// Long noise in one case: a key, but as often a hash.
    Hash,
    /// The same in the form of a UUID or a commit, which few keys have.
    Id,
    /// Letters, digits and a symbol, or short noise: `Tulip4100!`, `k9Xw2mQp7Lz4`
    Password,
    /// A capitalised word with a number, as forms make people choose: `Sommer2024`
    LikelyPassword,
    /// Other letters with digits or with a symbol: `hunter22`, `tulip#rain`
    WeakPassword,
    /// Digits alone, a word with one digit, or four words with hyphens between them.
    Plain,
}

impl Look {
    pub fn of(value: &str) -> Option<Self> {
        let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
        let is_word =
            |word: &str| word.len() > 2 && word.bytes().all(|it| it.is_ascii_alphabetic());
        let is_number = value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_digit());
        let has_digit = has(u8::is_ascii_digit);
        let inner = value.trim_start_matches(SYMBOLS).trim_end_matches('*');
        let has_symbol = inner.contains(SYMBOLS);
        let is_noise = value.len() >= 10 && is_generated(value, 10);
        if is_number || !is_noise && value.split('-').filter(|it| is_word(it)).count() >= 4 {
            return Some(Self::Plain);
        }
        let is_odd = has_digit || has_symbol || is_noise;
        if value.len() < 6 || !is_odd || !value.contains(char::is_alphabetic) || is_ordinary(value)
        {
            return None;
        }
        let has_both_cases = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
        let is_long = value.len() >= 16 && is_generated(value, 14);
        // A name such as `loadingHtml` has longer pieces than noise has.
        let is_choppy = pieces(value).count() * 3 > value.len();
        if is_long && has_both_cases && !has_symbol && (has_digit || is_choppy) {
            Some(Self::Generated)
        } else if is_noise && has_both_cases && is_choppy {
            Some(Self::Password)
        } else if is_long && has_digit && !has_symbol {
            Some(if value.len() == 40 || value.contains('-') { Self::Id } else { Self::Hash })
        } else if has_symbol && has_digit && value.len() >= 8 && !is_exclaimed_term(value) {
            Some(Self::Password)
        } else if is_noise && value.bytes().all(|byte| byte.is_ascii_lowercase()) {
            Some(Self::WeakPassword)
        } else {
            let is_weak = inner.trim_end_matches('!').contains(SYMBOLS)
                || has_digit && (is_made_up(value) || has_both_cases && is_joined_made_up(value));
            let stem = value.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or_default();
            let is_plain = is_word(stem) || !has(u8::is_ascii_lowercase);
            let is_likely = has_both_cases
                && value.len() >= 8
                && !value.contains(['-', '_', '.'])
                && inner.starts_with(|c: char| c.is_ascii_uppercase())
                && value.bytes().rev().take(2).all(|byte| byte.is_ascii_digit());
            is_weak.then_some(match (is_plain, is_likely) {
                (true, _) => Self::Plain,
                (false, true) => Self::LikelyPassword,
                (false, false) => Self::WeakPassword,
            })
        }
    }
}

/// Code, a path, an address or a version.
fn is_ordinary(value: &str) -> bool {
    let is_plain = |part: &str| !is_generated(part, 10);
    let is_dotted_name = value.rsplit_once('.').is_some_and(|(_, ending)| {
        (1..=12).contains(&ending.len())
            && ending.bytes().all(|byte| byte.is_ascii_lowercase())
            && !is_scrambled(value)
    });
    let is_version = value.rsplit_once('@').is_some_and(|(_, version)| {
        version.contains('.') && !version.contains(SYMBOLS) || version.starts_with('v')
    });
    let is_reference = value
        .rsplit_once('#')
        .is_some_and(|(name, number)| is_amount(number) && !name.contains(char::is_lowercase));
    let is_path = value.matches('/').count() > 1
        && value.split('/').take(2).all(|part| part.bytes().all(|byte| byte.is_ascii_lowercase()));
    is_placeholder(value)
        || is_path && !value.starts_with('/')
        || is_location(value)
        || is_expression(value)
        || is_amount(value)
        || is_dotted_name
        || is_version && !is_scrambled(value)
        || is_reference
        || value.contains('/') && value.split('/').all(is_plain) && !is_generated(value, 20)
}

/// `OAuth2!` ends a cheerful sentence.
fn is_exclaimed_term(value: &str) -> bool {
    let term = value.trim_end_matches('!');
    !term.contains(SYMBOLS) && !looks_random(term) && !is_joined_made_up(term)
}

/// A word with a number after it, a word with digits for letters, or noise. Not `Web3Auth`,
/// `base64` or a short commit hash.
fn is_made_up(value: &str) -> bool {
    let is_number = |piece: &str| piece.starts_with(|c: char| c.is_ascii_digit());
    let is_hash = value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let runs = || value.split(['-', '_', '.']);
    let numbers = |run| pieces(run).filter(|piece| is_number(piece));
    let is_invented = |run| {
        looks_random(run)
            && run.len() >= 6
            && (numbers(run).count() > 1
                || is_generated(run, 6)
                || pieces(run).last().is_some_and(is_number)
                || numbers(run).any(|number| number.len() > 1))
    };
    !is_hash && runs().any(is_invented)
}

/// `Blue-Tiger-42` and `Winter_2024`, but not `AES-256` or `Phase-2`.
fn is_joined_made_up(value: &str) -> bool {
    let Some((words, number)) = value.rsplit_once(['-', '_', '.']) else { return false };
    number.len() >= 2
        && number.bytes().all(|byte| byte.is_ascii_digit())
        && words.split(['-', '_', '.']).all(|word| {
            word.len() > 2
                && word.chars().all(char::is_alphabetic)
                && word.contains(char::is_lowercase)
        })
}
