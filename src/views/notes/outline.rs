//! The shape of a Markdown file: its sections, and the points within one.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::text::inert;

/// The longest line that is taken for a title when nothing marks it as one.
const TITLE_CHARS: usize = 80;

/// A heading and the text up to the next one. Text before the first heading has level 0.
#[derive(Debug, Clone, Default)]
pub struct Section {
    pub level: usize,
    pub title: String,
    pub body: String,
}

impl Section {
    /// Its title in the form that tables of known headings use.
    pub fn key(&self) -> String {
        key(&self.title)
    }

    /// Takes a following section in, as more of its text.
    pub fn absorb(&mut self, next: &Self) {
        append(&mut self.body, &next.markdown());
    }

    pub fn markdown(&self) -> String {
        format!("{} {}\n{}", "#".repeat(self.level), self.title, self.body).trim().to_owned()
    }
}

/// Adds a paragraph to a text.
pub fn append(text: &mut String, paragraph: &str) {
    if !text.is_empty() && !paragraph.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}

/// Lower-case words with nothing but a space between them, so that markup and emoji do not count.
pub fn key(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Whether a key opens with these whole words.
pub fn opens_with(key: &str, words: &str) -> bool {
    key.strip_prefix(words).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// The label and value of a line such as `Reason: …` or `- **Reason:** …`. The label is a key.
pub fn field(line: &str) -> Option<(String, &str)> {
    let (label, value) = line.split_once([':', '：'])?;
    let value = if label.matches("**").count() == 1 { value.strip_prefix("**") } else { None }
        .unwrap_or(value);
    Some((key(label), value.trim()))
}

/// The text with one kind of space and line end, and no more than one blank line in a row.
pub fn tidy(text: &str) -> String {
    let text = inert(text).replace('\u{a0}', " ");
    let mut lines: Vec<_> = text.lines().map(str::trim_end).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.join("\n").trim_matches('\n').to_owned()
}

/// Whether the text is a title that someone typed with no `#`.
pub fn is_bare_title(text: &str) -> bool {
    !text.contains('\n') && text.len() <= TITLE_CHARS && !text.ends_with(['.', '!', '?', '。'])
}

/// Splits tidy text at its headings, leaving out comments and the rules between sections.
pub fn sections(text: &str) -> Vec<Section> {
    let blocks = blocks(text, 0);
    let is_hashed = |range: &Range<usize>| text[range.clone()].trim_start().starts_with('#');
    // Where `##` is in use, `---` under a line is a rule that lacks its blank line.
    let underlines_count = !blocks.iter().any(|(tag, range)| {
        matches!(tag, Tag::Heading { level, .. } if *level as usize > 1) && is_hashed(range)
    });
    let mut sections = Vec::new();
    let mut open = Section::default();
    let mut done = 0;
    for (tag, range) in blocks {
        let source = text[range.clone()].trim();
        open.body.push_str(&text[done..range.start]);
        done = range.end;
        match tag {
            Tag::Heading { level, .. }
                if is_hashed(&range) || underlines_count || level as usize == 1 =>
            {
                let title = heading_title(source).to_owned();
                let next = Section { level: level as usize, title, body: String::new() };
                sections.push(std::mem::replace(&mut open, next));
            }
            Tag::HtmlBlock if source.starts_with("<!--") => {
                open.body.push_str(source.split_once("-->").map_or(source, |(_, rest)| rest));
                open.body.push('\n');
            }
            _ => open.body.push_str(&text[range]),
        }
    }
    open.body.push_str(&text[done..]);
    sections.push(open);
    for section in &mut sections {
        section.body = without_outer_rules(&tidy(&section.body));
    }
    sections
}

fn heading_title(source: &str) -> &str {
    if source.starts_with('#') {
        let title = source.trim_start_matches('#').trim();
        title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title)
    } else {
        source.rsplit_once('\n').map_or(source, |(title, _)| title)
    }
}

fn without_outer_rules(text: &str) -> String {
    let is_content = |line: &&str| !line.chars().all(|c| "-*_ ".contains(c));
    let lines: Vec<_> = text.lines().collect();
    match (lines.iter().position(is_content), lines.iter().rposition(is_content)) {
        (Some(first), Some(last)) => lines[first..=last].join("\n"),
        _ => String::new(),
    }
}

/// One of the separate things that a section says.
#[derive(Debug, PartialEq)]
pub enum Point {
    /// A list item with whatever is nested in it, without its bullet.
    Item(String),
    /// The cells of a table row, less a column that only numbers the rows.
    Row(Vec<String>),
    /// A paragraph, with any code that follows it.
    Prose(String),
}

impl Point {
    pub fn text(&self) -> String {
        match self {
            Self::Item(text) | Self::Prose(text) => text.clone(),
            Self::Row(cells) => cells.join(" — "),
        }
    }
}

pub fn points(body: &str) -> Vec<Point> {
    let mut points = Vec::new();
    for (tag, range) in blocks(body, 0) {
        let source = body[range].trim_end();
        let parts = || blocks(source, 1).into_iter().map(|(tag, range)| (tag, &source[range]));
        match (tag, points.last_mut()) {
            (Tag::List(_), _) => points.extend(parts().map(|(_, item)| list_item(item))),
            (Tag::Table(_), _) => {
                points.extend(parts().filter(|(tag, _)| *tag == Tag::TableRow).map(|(_, r)| row(r)))
            }
            (Tag::CodeBlock(_), Some(Point::Item(text) | Point::Prose(text))) => {
                append(text, source)
            }
            _ => points.push(Point::Prose(without_outer_rules(source))),
        }
    }
    points
}

fn list_item(source: &str) -> Point {
    let text = source.trim().split_once(char::is_whitespace).map_or("", |(_, text)| text);
    Point::Item(text.trim().replace("\n  ", "\n"))
}

/// Split by hand, since the parser drops the cells of a row that is longer than the header.
fn row(source: &str) -> Point {
    let source = source.replace("\\|", "\0");
    let cells = source.trim().trim_matches('|').split('|');
    let cells = cells.map(|cell| cell.trim().replace('\0', "|")).filter(|cell| !cell.is_empty());
    Point::Row(cells.skip_while(|cell| cell.parse::<u16>().is_ok()).collect())
}

/// The blocks nested `depth` deep, with their places in the text.
fn blocks(text: &str, depth: usize) -> Vec<(Tag<'_>, Range<usize>)> {
    let mut found = Vec::new();
    let mut open = 0;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if open == depth {
                    found.push((tag, range));
                }
                open += 1;
            }
            Event::End(_) => open -= 1,
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(text: &str) -> Vec<(String, String)> {
        sections(text).into_iter().skip(1).map(|section| (section.title, section.body)).collect()
    }

    #[test]
    fn only_real_headings_start_sections() {
        let text =
            "## C#\n<!-- hint -->\n```sh\n# not one\n```\n> # nor this\n\nlast\n---\n## Two ##";
        let first = "```sh\n# not one\n```\n> # nor this\n\nlast";
        assert_eq!(outline(text), [("C#".into(), first.into()), ("Two".into(), String::new())]);
        assert_eq!(outline("Status\n------\nAccepted"), [("Status".into(), "Accepted".into())]);
    }

    #[test]
    fn points_are_items_rows_and_paragraphs() {
        let body =
            "Run:\n\n    make\n\n1. one\n   - under\n2. two\n\n|#|A|\n|-|-|\n|1|a \\| b|extra|";
        let expected = [
            Point::Prose("Run:\n\nmake".into()),
            Point::Item("one\n - under".into()),
            Point::Item("two".into()),
            Point::Row(vec!["a | b".into(), "extra".into()]),
        ];
        assert_eq!(points(body), expected);
    }

    #[test]
    fn a_field_may_be_bold_or_in_a_list() {
        for line in ["Read first: **x**", "- **Read First:** **x**", "**READ FIRST**: **x**"] {
            assert_eq!(field(line), Some(("read first".into(), "**x**")), "{line}");
        }
    }
}
