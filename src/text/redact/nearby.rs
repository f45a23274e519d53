//! Values that look like a secret and stand near a sign of one, whatever the syntax or the language
//! between them. The more a value looks like one, the farther off the sign may be.

use std::cell::OnceCell;
use std::ops::Range;

use super::MARKER;
use super::look::Look;
use super::noise::{is_generated, is_scrambled, pieces};
use super::signs::Sign;
use crate::text::words::{is_letter, is_unspaced};

/// Between the fields of code, a table or a connection string.
const SEPARATORS: [char; 13] = [',', ';', ':', '=', '|', '<', '>', '(', ')', '[', ']', '{', '}'];

/// Right before a value, these say that it is no secret.
const LABELS: &str = "id ids uuid guid cid sha hash commit digest checksum integrity fingerprint \
    public pub pubkey address session request job run revision version etag nonce";

/// How many words may lie between a value and a sign before it. One after it must be nearer.
fn reach(look: Look, sign: Sign) -> Option<usize> {
    match (look, sign) {
        (Look::Generated | Look::Password, Sign::Password | Sign::Secret) => Some(24),
        (Look::Generated, Sign::Login) => Some(2),
        (Look::Generated | Look::Password, _) => Some(10),
        (Look::LikelyPassword | Look::WeakPassword, Sign::Password) => Some(14),
        (Look::LikelyPassword, Sign::Secret | Sign::Credentials | Sign::Login) => Some(2),
        (Look::WeakPassword, Sign::Credentials) => Some(2),
        (Look::WeakPassword, Sign::Secret) => Some(0),
        (Look::Hash | Look::Id, Sign::Password | Sign::Secret) => Some(8),
        (Look::Hash, Sign::Key) => Some(6),
        (Look::Plain, Sign::Password) => Some(1),
        _ => None,
    }
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    near_a_sign(text, values(text))
}

/// An app password, which Google hands out as four groups of four letters.
pub fn find_grouped(text: &str) -> Vec<Range<usize>> {
    const LENGTH: usize = 19;
    let is_unspeakable = |group: &str| {
        group.contains(['j', 'q', 'z'])
            || group.split(|c| "aeiouy".contains(c)).any(|run| run.len() > 2)
    };
    let (mut found, mut groups, mut start) = (Vec::new(), 0, 0);
    for run in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        let end = start + run.len();
        let is_group = run.len() == 4 && run.iter().all(u8::is_ascii_lowercase);
        let is_joined = start > 0 && b" -".contains(&text.as_bytes()[start - 1]);
        groups = if is_group { 1 + groups * usize::from(is_joined) } else { 0 };
        if groups >= 4 && text[end - LENGTH..end].split([' ', '-']).any(is_unspeakable) {
            found.push((end - LENGTH..end, Look::WeakPassword));
        }
        start = end + 1;
    }
    near_a_sign(text, found)
}

fn near_a_sign(text: &str, mut found: Vec<(Range<usize>, Look)>) -> Vec<Range<usize>> {
    let words = OnceCell::new();
    found.retain(|(span, look)| {
        is_in_login(text, span, *look) || words.get_or_init(|| Words::of(text)).tell_of(span, *look)
    });
    found.into_iter().map(|(span, _)| span).collect()
}

/// All that could be a secret: each stretch between spaces and quotes, or else its fields.
fn values(text: &str) -> Vec<(Range<usize>, Look)> {
    let is_gap = |c: char| c.is_whitespace() || "\"'`".contains(c) || c >= '\u{370}';
    let mut found = Vec::new();
    let mut consider = |value: &str| {
        let value = trimmed(value);
        let look = Look::of(value);
        found.extend(look.map(|look| (span_of(value, text), look)));
        look.is_some()
    };
    let stretches = text.split(is_gap).filter(|stretch| stretch.len() >= 4);
    for stretch in stretches.flat_map(|stretch| stretch.split("\\n")) {
        let is_word = stretch.len() < 16 && stretch.bytes().all(|byte| byte.is_ascii_alphabetic());
        // What an address holds is for `shapes` and `named`.
        let stretch = stretch.split_once("://").map_or(stretch, |(before, _)| before);
        if is_word || is_one_password(stretch) && consider(stretch) {
            continue;
        }
        for field in stretch.split(SEPARATORS) {
            // `admin/hunter22` is a login, and `docs/auth/v2` a path.
            match field.split_once('/').filter(|(user, rest)| is_name(user) && !rest.contains('/'))
            {
                Some((_, password)) => consider(password),
                None => {
                    consider(field)
                        || field
                            .rsplit_once('@')
                            .is_some_and(|(it, _)| it.len() > 11 && consider(it))
                }
            };
        }
    }
    found
}

/// A generated password may hold separators too, but has no name or word between them.
fn is_one_password(stretch: &str) -> bool {
    let mut fields = stretch.split(SEPARATORS);
    stretch.len() <= 40
        && stretch.trim_end_matches(SEPARATORS).contains(SEPARATORS)
        && is_scrambled(stretch)
        && !stretch.contains(MARKER)
        && !fields.any(|field| field.len() >= 16 || field.len() > 2 && is_name(field))
}

fn is_name(text: &str) -> bool {
    text.chars().all(|c| c.is_alphabetic() || "_-/@.".contains(c)) && !is_generated(text, 3)
}

/// Without the marks of the sentence, the Markdown or the escaped string around it.
fn trimmed(value: &str) -> &str {
    let value =
        value.trim_end_matches(['.', ',', ';', ':', '?', '\\']).trim_start_matches(['«', '¿']);
    let value = value.trim_start_matches("**").trim_end_matches("**").trim_end_matches('»');
    value.strip_prefix('(').map_or(value, |inside| inside.trim_end_matches(')'))
}

fn span_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// `deploy:…@db`, but not `image:…@sha256`.
fn is_in_login(text: &str, span: &Range<usize>, look: Look) -> bool {
    let user = text[..span.start].strip_suffix(':').unwrap_or_default();
    let inside = text[span.clone()].rsplit_once('@').map(|(_, host)| host);
    let host = text[span.end..].strip_prefix('@').or(inside);
    matches!(look, Look::Generated | Look::Hash | Look::Id | Look::Password)
        && user.ends_with(|c: char| c.is_ascii_alphanumeric())
        && !user.ends_with("mailto")
        && host.is_some_and(|host| !host.starts_with("sha"))
}

/// The words of a text. Few are near a value, so only those are looked up.
struct Words<'a> {
    text: &'a str,
    all: Vec<Word>,
}

struct Word {
    span: Range<usize>,
    /// Counts words, and more for the end of a sentence or a line.
    position: usize,
    /// In a table, the words of its column's heading, by their places in the list.
    heading: Range<usize>,
    sign: OnceCell<Option<Sign>>,
}

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        let (mut all, mut position) = (Vec::new(), 0);
        let mut headings = Vec::<Range<usize>>::new();
        for line in text.split('\n') {
            let cells = line.split([',', '|', '\t']);
            let is_row = headings.len() > 1 && cells.clone().count() == headings.len();
            if !is_row {
                headings.clear();
            }
            for (column, cell) in cells.enumerate() {
                let heading = headings.get(column).cloned().unwrap_or_default();
                let first = all.len();
                for word in words(cell) {
                    let span = span_of(word, text);
                    let ends_sentence =
                        [". ", "。", "? "].map(|end| text[span.end..].starts_with(end));
                    all.push(Word {
                        span,
                        position,
                        heading: heading.clone(),
                        sign: OnceCell::new(),
                    });
                    position += 1 + word.matches(is_unspaced).count() / 4;
                    position += 4 * usize::from(ends_sentence.contains(&true));
                }
                if !is_row {
                    // A longer cell is a clause of some sentence.
                    headings.push(if all.len() - first <= 4 { first..all.len() } else { 0..0 });
                }
            }
            position += usize::from(!line.trim_end().ends_with([':', '：']));
        }
        Self { text, all }
    }

    /// Whether a sign is near enough to a value that looks so.
    fn tell_of(&self, value: &Range<usize>, look: Look) -> bool {
        let (before, rest) =
            self.all.split_at(self.all.partition_point(|it| it.span.end <= value.start));
        let (own, after) = rest.split_at(rest.partition_point(|it| it.span.start < value.end));
        let Some((first, last)) = own.first().zip(own.last()) else { return false };
        let may_be_id =
            self.text[value.clone()].chars().all(|c| c.is_alphanumeric() || "-_+/".contains(c));
        let labels = |word: &Word| is_label(&self.text[word.span.clone()]);
        let prefix = self.text[value.clone()].split('_').next().unwrap_or_default();
        let is_labelled = prefix.len() < value.len() && is_label(prefix)
            || before.last().is_some_and(labels)
            || self.all[first.heading.clone()].last().is_some_and(labels);
        let is_compared = look == Look::Plain && self.text[..value.start].ends_with("== ");
        if may_be_id && is_labelled || is_compared {
            return false;
        }
        let reaches = |word: &Word, distance: usize| {
            self.sign(word).and_then(|sign| reach(look, sign)).is_some_and(|most| distance <= most)
        };
        let back = before.iter().rev().map(|word| (word, first.position - word.position - 1));
        let on = after.iter().map(|word| (word, 2 * (word.position - last.position)));
        let is_near =
            |(_, distance): &(&Word, usize)| Some(*distance) <= reach(look, Sign::Password);
        let heading = self.all[first.heading.clone()].iter().map(|word| (word, 1));
        (back.take_while(is_near).chain(on.take_while(is_near)).chain(heading))
            .any(|(word, distance)| reaches(word, distance))
    }

    fn sign(&self, word: &Word) -> Option<Sign> {
        let before = &self.text[..word.span.start];
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(40))..];
        *word.sign.get_or_init(|| Sign::of(before, &self.text[word.span.clone()]))
    }
}

fn is_label(word: &str) -> bool {
    let last = pieces(word).last().unwrap_or_default();
    LABELS.split(' ').any(|label| label.eq_ignore_ascii_case(last))
}

/// A name such as `DB_PASSWORD` is one word, and so is a stretch of a script that has no spaces.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| !is_letter(c) && !"_-".contains(c);
    let runs = text.split(is_gap).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let script = is_unspaced(rest.chars().next()?);
            let word;
            (word, rest) =
                rest.split_at(rest.find(|c| is_unspaced(c) != script).unwrap_or(rest.len()));
            Some(word.trim_matches('-'))
        })
    });
    runs.filter(|word| !word.is_empty())
}
