//! Splits a Markdown message into what its writer says in their own voice.
//!
//! Code blocks, block quotes, tables and HTML are someone else's words, or no words at all.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::text::inline;

/// Abbreviations whose full stop ends no sentence.
const ABBREVIATIONS: &[&str] = &["e.g", "i.e", "vs", "cf", "approx", "ej"];

/// Marks that set words apart as code or as a quotation. `'` is too often an apostrophe.
const QUOTES: &[(char, char)] =
    &[('`', '`'), ('"', '"'), ('“', '”'), ('«', '»'), ('「', '」'), ('『', '』')];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Paragraph,
    Heading,
    /// The first paragraph of a list item, with its number if the list has numbers.
    Item(Option<u64>),
}

/// A paragraph, heading or list item, without its markup. Code spans keep their backticks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Block {
    pub shape: Shape,
    /// How many lists it is inside.
    pub depth: usize,
    pub sentences: Vec<String>,
}

/// The prose sentences of a message, in order, without its headings.
pub fn sentences(markdown: &str) -> Vec<String> {
    let prose = blocks(markdown).into_iter().filter(|block| block.shape != Shape::Heading);
    prose.flat_map(|block| block.sentences).collect()
}

/// The blocks of a message that have words, in order.
pub fn blocks(markdown: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong) => {
                // In `__init__.py` and `src/*.rs, lib/*.rs` the marks are part of a name.
                let span = &markdown[range.clone()];
                if span.starts_with("__") {
                    reader.write("__");
                } else if markdown[..range.start].ends_with('/') {
                    reader.write(&span[..1]);
                }
            }
            event => reader.read(event),
        }
    }
    reader.blocks
}

/// The sentence without its code spans and quotations, where a cue would not be the writer's own.
pub fn unquoted(sentence: &str) -> String {
    let quoted = quoted_bytes(sentence);
    sentence.char_indices().map(|(at, c)| if quoted[at] { ' ' } else { c }).collect()
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    text: String,
    shape: Shape,
    /// For each open list, the number of its next item.
    lists: Vec<Option<u64>>,
    /// How many open elements are not prose.
    skipping: usize,
}

impl Reader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Start(
                Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::Table(_) | Tag::HtmlBlock,
            ) => {
                self.finish_block();
                self.skipping += 1;
            }
            Event::End(
                TagEnd::CodeBlock | TagEnd::BlockQuote(_) | TagEnd::Table | TagEnd::HtmlBlock,
            ) => self.skipping -= 1,
            Event::Start(Tag::List(first)) => {
                self.finish_block();
                self.lists.push(first);
            }
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::Start(Tag::Item) => {
                if let Some(next) = self.lists.last_mut() {
                    self.shape = Shape::Item(*next);
                    *next = next.map(|number| number + 1);
                }
            }
            Event::Start(Tag::Heading { .. }) => {
                self.finish_block();
                self.shape = Shape::Heading;
            }
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => {
                self.finish_block();
            }
            Event::Text(text) | Event::InlineHtml(text) => self.write(&text),
            Event::Code(code) => self.write(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => self.write("\n"),
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        if self.skipping == 0 {
            self.text.push_str(text);
        }
    }

    fn finish_block(&mut self) {
        let sentences = split(&std::mem::take(&mut self.text));
        let shape = std::mem::take(&mut self.shape);
        if !sentences.is_empty() {
            self.blocks.push(Block { shape, depth: self.lists.len(), sentences });
        }
    }
}

fn split(text: &str) -> Vec<String> {
    let quoted = quoted_bytes(text);
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, c) in text.char_indices() {
        let follows_letter = c != '\n' && at > 0 && text.as_bytes()[at - 1].is_ascii_alphanumeric();
        if !follows_letter && !quoted[at] && ends_sentence(&text[start..at], &text[at..]) {
            pieces.push(&text[start..at]);
            start = at;
        }
    }
    pieces.push(&text[start..]);
    pieces.into_iter().filter(|piece| piece.contains(char::is_alphanumeric)).map(inline).collect()
}

/// Whether a sentence ends between the two texts.
fn ends_sentence(before: &str, after: &str) -> bool {
    const CLOSERS: [char; 3] = [')', '）', '*'];
    if let Some(next_line) = after.strip_prefix('\n') {
        // People end a thought with a newline; a wrapped line is long and goes on in lower case.
        const WRAPPED_BYTES: usize = 60;
        if before.len() < WRAPPED_BYTES || !next_line.starts_with(char::is_lowercase) {
            return true;
        }
    }
    if after.starts_with(CLOSERS) || after.starts_with(['。', '！', '？']) {
        return false;
    }
    let before = before.trim_end_matches(CLOSERS);
    let is_spaced = after.starts_with(char::is_whitespace);
    match before.chars().next_back() {
        Some('。' | '！' | '？') => true,
        Some('!' | '?') => is_spaced || after.starts_with(crate::text::words::is_cjk),
        Some('.') if is_spaced => {
            let body = &before[..before.len() - 1];
            let word = body.rsplit([' ', '\n', '(']).next().unwrap_or_default();
            let is_label = word.len() <= 2 && word == body.trim_start();
            let is_number = is_label && word.bytes().all(|b| b.is_ascii_digit());
            let is_letter = is_label && word.len() == 1;
            let is_short = ABBREVIATIONS.iter().any(|short| word.eq_ignore_ascii_case(short));
            // A dot that stands alone is a path, as in `git add . and push`.
            !(is_number || is_letter || is_short || word.is_empty() || word.ends_with('.'))
        }
        _ => false,
    }
}

/// For each byte, whether it lies within a pair of quotation marks on one line.
fn quoted_bytes(text: &str) -> Vec<bool> {
    let mut quoted = vec![false; text.len()];
    let mut open: Option<(usize, char)> = None;
    for (at, c) in text.char_indices() {
        match open {
            _ if c == '\n' => open = None,
            Some((start, closer)) if c == closer => {
                quoted[start..at + c.len_utf8()].fill(true);
                open = None;
            }
            Some(_) => {}
            None => open = QUOTES.iter().find(|pair| pair.0 == c).map(|pair| (at, pair.1)),
        }
    }
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_where_a_reader_would() {
        let cases: &[(&str, &[&str])] = &[
            ("It **works**. ship it? Yes!", &["It works.", "ship it?", "Yes!"]),
            ("Use v1.5, e.g. in a.rs. Done", &["Use v1.5, e.g. in a.rs.", "Done"]),
            (
                "Run `a? b. c` now. Say \"no. never\".",
                &["Run `a? b. c` now.", "Say \"no. never\"."],
            ),
            ("no redis\nuse sqlite", &["no redis", "use sqlite"]),
            ("改好了。要提交吗？好", &["改好了。", "要提交吗？", "好"]),
            ("Keep __init__.py and a/*.rs, b/*.rs", &["Keep __init__.py and a/*.rs, b/*.rs"]),
            ("# Why?\n> Quoted.\n\n```\ncode?\n```\n| a |\n|---|\n| b? |\n\nOwn.", &["Own."]),
        ];
        for (text, expected) in cases {
            assert_eq!(sentences(text), *expected);
        }
    }

    #[test]
    fn blocks_know_their_place_in_a_list() {
        let found = blocks("## Plan\nPick:\n\n3. one\n   - inner\n4. two");
        let places: Vec<_> = found.iter().map(|block| (block.shape, block.depth)).collect();
        let expected = [
            (Shape::Heading, 0),
            (Shape::Paragraph, 0),
            (Shape::Item(Some(3)), 1),
            (Shape::Item(None), 2),
            (Shape::Item(Some(4)), 1),
        ];
        assert_eq!(places, expected);
    }

    #[test]
    fn quotations_are_not_the_writers_words() {
        assert_eq!(
            inline(&unquoted("It asks \"why?\" in `a?`, 5\" wide")),
            "It asks in , 5\" wide"
        );
    }
}
