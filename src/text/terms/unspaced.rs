//! Finds the words in a script that does not separate them with spaces.

use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;

use super::languages::role_in;
use super::{Role, Term};
use crate::text::words::is_cjk;

/// Korean writes these on the end of a noun, where the segmenter leaves them. Longest first.
const PARTICLES: &str =
    "에서 에게 으로 부터 까지 보다 처럼 이나 은 는 이 가 을 를 의 에 로 와 과 도 만 들";

/// The first syllables of "do", "become" and "be", which make a verb of a Korean noun.
const VERB_MAKERS: &str = "하해합했한할함되돼됩됐된될입";

/// How the forms of "be", "not be", "do" and "be so" start.
const AUXILIARIES: &str = "있 없 않 싶 됩 됐 돼 했 합니 하세 해주 해줘 마세 그렇 이렇 어떻";

/// The last syllables of any other verb that ends a sentence.
const SENTENCE_ENDINGS: [char; 5] = ['다', '요', '까', '죠', '줘'];

pub fn is_kana(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}')
}

/// `is_japanese` says how to read ideographs.
pub fn read(run: &str, is_japanese: bool) -> Vec<Term> {
    let words = match run.chars().next() {
        Some('\u{ac00}'..='\u{d7af}') => vec![korean(run)],
        Some(first) if is_cjk(first) => ideographic(run, if is_japanese { "ja" } else { "zh" }),
        _ => segments(run).into_iter().map(|word| (word.to_owned(), role_in("th", word))).collect(),
    };
    words.into_iter().filter_map(|(word, role)| Term::word(word, role)).collect()
}

fn segments(run: &str) -> Vec<&str> {
    let segmenter = WordSegmenter::new_auto(WordBreakInvariantOptions::default());
    let breaks: Vec<_> = segmenter.segment_str(run).collect();
    breaks.array_windows().map(|&[start, end]| &run[start..end]).collect()
}

/// The dictionary lacks many technical words, and gives `缓存` as two lone characters. So lone
/// characters side by side are read in pairs, and one by itself says little.
fn ideographic(run: &str, code: &str) -> Vec<(String, Role)> {
    let is_hiragana = |c: char| is_kana(c) && c < '\u{30a0}';
    // Japanese writes its grammar in hiragana, and its subjects in the other two scripts.
    let role = |word: &str| {
        if word.chars().all(is_hiragana) { Role::Grammar } else { role_in(code, word) }
    };
    let is_lone = |word: &str| word.chars().count() == 1 && role(word) != Role::Grammar;
    let mut words = Vec::new();
    for group in segments(run).chunk_by(|a, b| is_lone(a) && is_lone(b)) {
        match group {
            [word] if is_lone(word) => words.push((word.to_string(), Role::Common)),
            [word] => words.push((word.to_string(), role(word))),
            lone => words.extend(lone.windows(2).map(|pair| (pair.concat(), Role::Subject))),
        }
    }
    words
}

/// The noun that a Korean word starts with. Nearly all have two syllables or more.
fn korean(word: &str) -> (String, Role) {
    if AUXILIARIES.split(' ').any(|start| word.starts_with(start)) {
        return (word.to_owned(), Role::Grammar);
    }
    let size = |word: &str| word.chars().count();
    let verb = word.char_indices().skip(2).find(|(_, c)| VERB_MAKERS.contains(*c));
    let mut noun = verb.map_or(word, |(at, _)| &word[..at]);
    while let Some(bare) =
        PARTICLES.split(' ').filter_map(|end| noun.strip_suffix(end)).find(|bare| size(bare) > 1)
    {
        noun = bare;
    }
    let is_verb = noun == word && size(word) > 2 && word.ends_with(SENTENCE_ENDINGS);
    let most = if is_verb || size(noun) == 1 { Role::Common } else { Role::Subject };
    (noun.to_owned(), role_in("ko", word).min(role_in("ko", noun)).min(most))
}
