//! Breaking a line to fit a terminal.

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

use super::words::is_cjk;

/// A longer stretch in backticks is no command, or its backtick was never closed.
const LONGEST_COMMAND: usize = 40;

/// The line broken between words to fit `width` columns, each further line set in by `hang`.
/// Paths and commands stay whole, so that they can be copied. Styles take no room.
pub fn wrap(line: &str, width: usize, hang: usize) -> String {
    let indent = " ".repeat(hang);
    let layout = Options::new(width)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_separator(WordSeparator::Custom(pieces))
        .word_splitter(WordSplitter::NoHyphenation);
    let lines = textwrap::wrap(line, layout);
    let lines = lines.iter().map(|line| line.trim_end()).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

fn pieces(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut is_quoted = false;
    let spans = line.split_inclusive(move |c| {
        is_quoted ^= c == '`';
        c == ' ' && !is_quoted
    });
    let words = spans.flat_map(|span| {
        span.split_inclusive(move |c| is_cjk(c) || (c == ' ' && span.len() > LONGEST_COMMAND))
    });
    Box::new(words.map(Word::from))
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn breaks_between_words_and_keeps_paths_and_commands_whole() {
        for (line, expected) in [
            ("  one two three four", "  one two\n  three four"),
            ("run `ledger audit` now", "run\n  `ledger audit`\n  now"),
            ("  /a/long-path/to/it.rs", "  /a/long-path/to/it.rs"),
            ("\x1b[1mbold\x1b[0m  is free", "\x1b[1mbold\x1b[0m  is\n  free"),
            ("缓存改用数据库实现", "缓存改用数据\n  库实现"),
            ("", ""),
        ] {
            assert_eq!(wrap(line, 12, 2), expected);
        }
        let unclosed = format!("`{}", "word ".repeat(20));
        assert!(wrap(&unclosed, 12, 0).lines().all(|line| line.len() <= 12));
    }
}
