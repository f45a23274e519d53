//! Turns the stop-word lists into one sorted table. It holds no pointers, so a process has nothing
//! to parse, hash or relocate before it can look a word up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

const LANGUAGES: &str = "src/text/terms/languages.txt";

/// A longer list has gone past grammar, to frequent words such as "time" and "system".
const SHORT_LIST: usize = 400;

/// Even in a long list, a word of three ASCII letters or one ideograph is grammar.
const SHORT_WORD_BYTES: usize = 3;

/// For one word, a bit for each language in which it is grammar, and in which it is common.
type Bits = (u32, u32);

fn main() -> std::io::Result<()> {
    // Cargo cannot see that a macro embeds this folder.
    println!("cargo:rerun-if-changed=migrations");
    println!("cargo:rerun-if-changed={LANGUAGES}");

    let source = fs::read_to_string(LANGUAGES)?.replace("\r\n", "\n");
    let paragraphs = source.split("\n\n").filter(|paragraph| !paragraph.starts_with('#'));
    let (mut codes, mut table) = (Vec::new(), BTreeMap::<String, Bits>::new());
    for (number, paragraph) in paragraphs.enumerate() {
        let (code, added) = paragraph.split_once(':').expect("a language's code and a colon");
        let (grammar, common) = added.split_once('|').unwrap_or((added, ""));
        let added = (grammar.split_whitespace().map(|word| (word, true)))
            .chain(common.split_whitespace().map(|word| (word, false)));
        let bit = 1_u32.checked_shl(number as u32).expect("at most 32 languages");
        for (word, is_grammar) in BTreeMap::from_iter(listed(code).into_iter().chain(added)) {
            let bits = table.entry(word.to_lowercase()).or_default();
            *if is_grammar { &mut bits.0 } else { &mut bits.1 } |= bit;
        }
        codes.push(code);
    }

    let (mut words, mut entries) = (String::new(), Vec::new());
    for (word, (grammar, common)) in table {
        entries.push((words.len(), words.len() + word.len(), grammar, common));
        words += &word;
    }
    let code = format!(
        "const CODES: [&str; {}] = {codes:?};
         static WORDS: &str = {words:?};
         static ENTRIES: [(u32, u32, u32, u32); {}] = {entries:?};",
        codes.len(),
        entries.len(),
    );
    let folder = env::var_os("OUT_DIR").expect("Cargo names the folder");
    fs::write(Path::new(&folder).join("stop_words.rs"), code)
}

/// The words in a language's published lists, and whether each is grammar. The long lists hold
/// subject words too, so a word is grammar only where two lists agree, or the only one is short.
fn listed(code: &str) -> Vec<(&'static str, bool)> {
    let set =
        |list: &'static [&'static str]| BTreeSet::from_iter(list.iter().map(|word| word.trim()));
    let nltk = stop_words_nltk::lookup(code).map(set);
    let iso = match (code, &nltk) {
        // The long English list has "test", "index", "page" and "value". Tamil has no long one.
        ("en" | "ta", Some(nltk)) => nltk.clone(),
        _ => set(stop_words_iso::get(code)),
    };
    let is_grammar = |word: &str| match &nltk {
        Some(nltk) => nltk.contains(word) && iso.contains(word),
        None => iso.len() < SHORT_LIST || word.len() <= SHORT_WORD_BYTES,
    };
    let all = iso.iter().chain(nltk.iter().flatten()).filter(|word| !word.contains(' '));
    all.map(|word| (*word, is_grammar(word))).collect()
}
