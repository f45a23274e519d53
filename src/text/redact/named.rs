//! Secrets that are known by their name: `DB_PASSWORD=…`, `"apiKey": "…"`, `--password …`.
//!
//! Talk about code is full of keys and tokens, so no pattern is compiled for these.

use std::ops::Range;

use super::name::{Name, OTHER_PASSWORDS};
use super::noise::{is_generated, is_scrambled, looks_random};
use super::value::{
    is_amount, is_description, is_expression, is_in_name, is_location, is_placeholder,
};

/// In a cookie's name, these say that it signs its bearer in.
const LOGIN_COOKIES: &[&str] = &["sess", "sid", "auth", "token", "jwt"];

/// A longer value that is no secret is not searched again, which keeps the time linear.
const LONGEST_SEARCHED: usize = 256;

/// Of one header, for the same reason.
const MOST_COOKIES: usize = 50;

/// How a name is given its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `NAME=value`
    Variable,
    /// `name=value`
    Parameter,
    /// `name: value`, `name = value`
    Label,
    /// `--name value`
    Flag,
    /// `<name>value</name>`
    Element,
    /// `name is value`
    Sentence,
}

struct Value<'a> {
    text: &'a str,
    /// All that follows it.
    rest: &'a str,
    is_quoted: bool,
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut done) = (Vec::new(), 0);
    for word in words(text) {
        if word.start < done {
            continue;
        }
        let (before, written) = (&text[..word.start], &text[word.clone()]);
        let Some((link, after)) = Link::read(before, written, &text[word.end..]) else { continue };
        let Some(name) = Name::of(before, written) else { continue };
        let values = match name {
            Name::Cookie => login_cookies(after),
            Name::Authorization => Vec::from_iter(Value::read(after_scheme(after), link)),
            Name::Password | Name::Secret if link != Link::Element => {
                Vec::from_iter(Value::scrambled(before, after).or_else(|| Value::read(after, link)))
            }
            _ => Vec::from_iter(Value::read(after, link)),
        };
        for value in values {
            let end = text.len() - value.rest.len();
            let is_secret = value.is_secret(name, link);
            spans.extend(is_secret.then(|| end - value.text.len()..end));
            if is_secret || value.text.len() > LONGEST_SEARCHED {
                done = end;
            }
        }
    }
    spans
}

/// Everything that could be a name, in order.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let first = rest.chars().next()?;
            let length = match first.is_ascii() {
                true => rest.bytes().take_while(|&b| is_in_name(b.into()) || b == b'-').count(),
                false => OTHER_PASSWORDS
                    .iter()
                    .find(|it| rest.starts_with(**it))
                    .map_or(0, |it| it.len()),
            };
            if length > 0 {
                at += length;
                return Some(start..at);
            }
            at += if ["\\n", "\\t"].iter().any(|it| rest.starts_with(it)) {
                2
            } else {
                first.len_utf8()
            };
        }
    })
}

impl Link {
    /// Gives the text from where the value starts.
    fn read<'a>(before: &str, name: &str, after: &'a str) -> Option<(Self, &'a str)> {
        const BLANK: [char; 2] = [' ', '\t'];
        // Nearly every word is just followed by another.
        let is_prose =
            matches!(after.as_bytes(), [b' ', b'a'..=b'z', ..]) && !name.starts_with("--");
        if is_prose && !after.starts_with(" is") {
            return None;
        }
        if let Some(value) = paired_value(after).or_else(|| declared_value(name, after)) {
            return Some((Self::Label, value));
        }
        if let Some(value) = after.strip_prefix('>') {
            return before.ends_with('<').then_some((Self::Element, value));
        }
        let is_variable = !name.contains(|c: char| c.is_ascii_lowercase());
        if let Some(value) = after.strip_prefix('=').filter(|it| {
            !it.starts_with([' ', '=', '>'])
                || is_variable && Value::scrambled(before, it).is_some()
        }) {
            return Some((if is_variable { Self::Variable } else { Self::Parameter }, value));
        }
        let rest =
            after.trim_start_matches(['\\', '"', '\'', '*', '`', ']']).trim_start_matches(BLANK);
        if rest.starts_with("::") || rest.starts_with("==") {
            return None;
        }
        let following = |signs: &[&str]| signs.iter().find_map(|sign| rest.strip_prefix(sign));
        if let Some(value) = following(&[":=", "=>", "=", ":", "："]) {
            let value = value.strip_prefix("** ").or(value.strip_prefix("* ")).unwrap_or(value);
            Some((Self::Label, value.trim_start_matches(BLANK)))
        } else if let Some(value) = following(&["is: ", "is ", "是", "为", "は"]) {
            Some((Self::Sentence, value.trim_start_matches([' ', ':', '：'])))
        } else {
            let is_flag = name.starts_with("--") && after.starts_with(' ');
            let value = after.trim_start_matches(BLANK);
            // As in SQL's `WITH PASSWORD '…'`.
            let is_clause = after.starts_with(" '")
                && (name == "PASSWORD" || name == "password" && before.ends_with("with "));
            (is_flag && !value.starts_with('-') || is_clause).then_some((Self::Flag, value))
        }
    }
}

impl<'a> Value<'a> {
    fn read(text: &'a str, link: Link) -> Option<Self> {
        if link == Link::Element {
            let text = text.trim_start();
            let end = text.find('<').filter(|&end| text[end..].starts_with("</"))?;
            let (text, rest) = text.split_at(text[..end].trim_end().len());
            return Some(Self { text, rest, is_quoted: true });
        }
        let opened = text.trim_start_matches('\\');
        match opened.strip_prefix(['"', '\'']) {
            Some(inside) => Self::quoted(inside, &text[..text.len() - inside.len()])
                .or_else(|| Some(Self::bare(inside))),
            None => Some(Self::bare(text.trim_start_matches("**").trim_start_matches('`'))),
        }
    }

    /// `quote` has the backslashes that it was escaped with. One with more is part of the value.
    fn quoted(inside: &'a str, quote: &str) -> Option<Self> {
        let sign = quote.chars().next_back()?;
        let (end, _) = inside.match_indices([sign, '\n']).find(|&(at, found)| {
            let escapes = inside[..at].bytes().rev().take_while(|&byte| byte == b'\\').count();
            found == "\n" || escapes < quote.len()
        })?;
        let (text, rest) = inside.split_at(
            (end + 1).checked_sub(quote.len()).filter(|&at| inside.is_char_boundary(at))?,
        );
        // In `ask("Password: ", "…")` the first quote closes a text, and opens none.
        let is_quoted =
            rest.strip_prefix(quote).is_some_and(|after| !after.starts_with(is_in_name))
                && !text.starts_with([' ', ',', ')']);
        is_quoted.then_some(Self { text, rest, is_quoted })
    }

    fn bare(all: &'a str) -> Self {
        let ends = |&(at, c): &(usize, char)| match c {
            '"' | '\'' | '`' => true,
            '\\' => all[at + 1..].starts_with(['n', 'r', '"', '\'', '\\', '\n']),
            // A password may hold these too, so they end it only before the next setting.
            '&' | ';' | ',' => starts_a_setting(&all[at + 1..]),
            // From here on come the marks and scripts that need no space before them.
            _ => c.is_whitespace() || c >= '\u{2000}',
        };
        Self::up_to(all, all.char_indices().find(ends).map_or(all.len(), |(at, _)| at))
    }

    /// A setting that stands by itself has nothing after its value, so there a generated one runs
    /// to the next space, whatever signs it holds.
    fn scrambled(before: &str, all: &'a str) -> Option<Self> {
        let stands_alone = before.is_empty() || before.ends_with(char::is_whitespace);
        let end = all.bytes().take(LONGEST_SEARCHED).take_while(u8::is_ascii_graphic).count();
        let is_bare =
            !all.starts_with(['"', '\'', '`', '\\']) && !all[..end].ends_with(['"', '\'', '`']);
        let is_cut =
            end == LONGEST_SEARCHED || !all[end..].chars().next().is_none_or(char::is_whitespace);
        (stands_alone && is_bare && !is_cut && is_scrambled(&all[..end]))
            .then(|| Self::up_to(all, end))
    }

    /// Less the marks that close a sentence or a bracket around it.
    fn up_to(all: &'a str, end: usize) -> Self {
        let mut text = all[..end].trim_end_matches(['.', ',', ';', ':']).trim_end_matches("**");
        for (opener, closer) in [('(', ')'), ('{', '}'), ('[', ']')] {
            let unopened =
                text.matches(closer).count().saturating_sub(text.matches(opener).count());
            text = &text[..text.trim_end_matches(closer).len().max(text.len() - unopened)];
        }
        Self { text, rest: &all[text.len()..], is_quoted: false }
    }

    fn is_secret(&self, name: Name, link: Link) -> bool {
        let text = self.text;
        if is_placeholder(text) || is_location(text) || !self.is_quoted && is_expression(text) {
            return false;
        }
        let is_random = text.len() >= 6 && looks_random(text) && !text.contains(' ');
        match (name, link) {
            (Name::Cookie, _) => text.len() >= 4,
            (Name::Password, Link::Variable) => text.len() >= 4,
            (Name::Password, _) => {
                let is_plainly_given = match link {
                    Link::Label if !self.is_quoted => text.len() >= 6 && self.ends_line(),
                    Link::Sentence => self.is_quoted,
                    _ => true,
                };
                let has_signs = text.len() >= 6
                    && text.trim_end_matches('!').contains(['!', '@', '#', '%', '^']);
                is_random
                    || is_scrambled(text) && !text.contains(' ')
                    || has_signs
                    || is_plainly_given && text.len() >= 4 && !is_description(text)
            }
            _ if is_amount(text) => false,
            _ if text.contains(' ') && name > Name::Secret => false,
            (Name::Secret | Name::Token, Link::Variable) => text.len() >= 4,
            (Name::Secret, Link::Sentence) => is_random,
            (Name::Secret, _) => is_random || self.is_quoted && text.len() >= 6,
            (Name::Authorization, _) => is_random && text.len() >= 12,
            (Name::Token, Link::Flag) => is_random,
            (Name::Token, _) => is_generated(text, 8) || is_random && text.len() >= 9,
            (Name::Key, Link::Variable) => is_generated(text, 8),
            (Name::Key, _) => is_generated(text, 16) && !is_id(text),
        }
    }

    fn ends_line(&self) -> bool {
        let rest = self.rest.trim_start_matches(['`', '*', '.', ' ', '\t']);
        rest.is_empty()
            || rest.starts_with(['\n', '\r', '#', '。', '，'])
            || rest.starts_with("\\n")
    }
}

/// As `user=me`, `User Id=me` and the second sign of `&&` do.
fn starts_a_setting(text: &str) -> bool {
    let after_name = text.trim_start_matches(is_in_name);
    let name = &text[..text.len() - after_name.len()];
    let is_setting = after_name.starts_with(['=', ':', '&'])
        || text.starts_with(char::is_uppercase) && after_name.starts_with(' ');
    is_setting && !is_generated(name, 3)
}

/// A UUID, a file or an address: what a key of no stated sort most often is.
fn is_id(value: &str) -> bool {
    value.contains(['.', ':']) || value.contains('-') && !value.contains(char::is_uppercase)
}

/// Where a name and its value are fields side by side: `"name": "…", "value": "…"`.
fn paired_value(after: &str) -> Option<&str> {
    const GAP: [char; 8] = ['"', '\'', '\\', ',', ' ', '\t', '\r', '\n'];
    let rest = after.trim_start_matches(GAP);
    let rest = rest.strip_prefix("value").or(rest.strip_prefix("Value"))?;
    Some(
        rest.trim_start_matches(['"', '\'', '\\'])
            .strip_prefix([':', '='])?
            .trim_start_matches(' '),
    )
}

/// The quoted value in `password: &str = "…"`, or in `define('DB_PASSWORD', '…')`.
fn declared_value<'a>(name: &str, after: &'a str) -> Option<&'a str> {
    const QUOTES: [char; 2] = ['"', '\''];
    let value = match after.strip_prefix(": ") {
        Some(typed) => typed
            .trim_start_matches(|c| is_in_name(c) || "&?<>[]".contains(c))
            .strip_prefix(" =")?,
        None if name.contains(char::is_lowercase) => return None,
        None => after.strip_prefix(QUOTES)?.strip_prefix(',')?,
    };
    let value = value.trim_start_matches(' ');
    // In a list of variables, another name comes next.
    let next = value
        .strip_prefix(QUOTES)?
        .trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    (!next.starts_with(QUOTES)).then_some(value)
}

/// What follows `Basic `, `Api-Key ` or any other scheme.
fn after_scheme(header: &str) -> &str {
    let scheme = header.trim_start_matches(['\\', '"', '\'']);
    let rest = scheme.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '-');
    rest.strip_prefix(' ')
        .filter(|_| !looks_random(&scheme[..scheme.len() - rest.len()]))
        .unwrap_or(header)
}

/// The values in `theme=dark; session=…` that would let someone in.
fn login_cookies(header: &str) -> Vec<Value<'_>> {
    let (mut rest, mut values) = (header.trim_start_matches(['\\', '"', '\'']), Vec::new());
    for _ in 0..MOST_COOKIES {
        let sign = rest.trim_start_matches(|c| is_in_name(c) || "-.".contains(c));
        let Some(after) = sign.strip_prefix('=') else { break };
        let (name, value) = (rest[..rest.len() - sign.len()].to_lowercase(), Value::bare(after));
        rest = value.rest.strip_prefix(';').unwrap_or_default().trim_start_matches(' ');
        let is_login = LOGIN_COOKIES.iter().any(|part| name.contains(part));
        let length = value.text.len();
        if is_login || length > LONGEST_SEARCHED || length >= 16 && looks_random(value.text) {
            values.push(value);
        }
    }
    values
}
