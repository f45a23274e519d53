//! JSON as clients really write it: any field may be missing or of another type.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeOwned, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::model::limits::LIST_ENTRIES;
use crate::text::without_bom;

/// A value left unparsed until it is asked for. Asking for the wrong type gives nothing.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(transparent)]
pub struct Raw<'a>(#[serde(borrow)] Option<&'a RawValue>);

/// A string that is borrowed unless it holds an escape.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Raw<'a> {
    pub fn of(json: &'a str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    /// The JSON as it was written.
    pub fn source(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        self.parse().map(|Text(text)| text)
    }

    /// The text, or else the empty string.
    pub fn string(self) -> String {
        self.text().unwrap_or_default().into_owned()
    }

    /// A string that is a plain name, such as a type or an id; otherwise the empty string.
    pub fn name(self) -> &'a str {
        const LONGEST: usize = 256;
        let name = self.source().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        name.filter(|name| name.len() <= LONGEST && !name.contains('\\')).unwrap_or_default()
    }

    pub fn is_true(self) -> bool {
        self.source() == "true"
    }

    pub fn list(self) -> Vec<Self> {
        let list =
            serde_json::Deserializer::from_str(self.source()).deserialize_seq(Few(Vec::new()));
        list.unwrap_or_default()
    }

    /// An object's fields, sorted by name.
    pub fn fields(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let fields: BTreeMap<Text, Self> = self.parse().unwrap_or_default();
        fields.into_iter().map(|(Text(name), value)| (name, value))
    }

    pub fn get(self, field: &str) -> Self {
        self.fields().find(|(name, _)| name == field).map(|(_, value)| value).unwrap_or_default()
    }

    /// This value, or `other` if there is none.
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// A string, or the text of a list of content blocks.
    pub fn prose(self) -> String {
        self.text().map(Cow::into_owned).unwrap_or_else(|| {
            let texts = self.list().into_iter().filter_map(|block| block.get("text").text());
            texts.collect::<Vec<_>>().join("\n")
        })
    }
}

/// Reads only the first entries of a list, since millions of empty ones would take far more memory
/// than their text.
pub struct Few<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Few<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Vec<T>, A::Error> {
        while let Some(entry) = list.next_element()? {
            if self.0.len() < LIST_ENTRIES {
                self.0.push(entry);
            }
        }
        Ok(self.0)
    }
}

/// Visits each record on a line that has the shape of `T`, and says whether the line was all JSON.
///
/// A crash can leave two records on one line, or a run of NULs beside them.
pub fn each_record<'a, T: Deserialize<'a>>(line: &'a str, mut visit: impl FnMut(T)) -> bool {
    let line = without_bom(line);
    if let Ok(record) = serde_json::from_str(line) {
        visit(record);
        return true;
    }
    let mut sound = true;
    for piece in line.split('\0') {
        for record in serde_json::Deserializer::from_str(piece).into_iter::<Raw>() {
            sound &= record.is_ok();
            record.ok().and_then(Raw::parse).into_iter().for_each(&mut visit);
        }
    }
    sound
}

pub fn is_sound(line: &str) -> bool {
    each_record(line, |IgnoredAny| {})
}

pub fn may_begin_record(text: &str) -> bool {
    matches!(
        without_bom(text).trim_start_matches(['\0', ' ', '\r']).chars().next(),
        None | Some('{')
    )
}

/// Parses what a client wrote, which may hold broken UTF-8 or half a surrogate pair.
pub fn lenient_json<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_str(without_bom(&mended(bytes)))
}

/// JSON text with U+FFFD for whatever is not Unicode. JavaScript cuts strings between surrogates.
pub fn mended(bytes: &[u8]) -> Cow<'_, str> {
    const ESCAPE: usize = r"\ud83d".len();
    let mut text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    let mut from = 0;
    while let Some(found) = memchr::memmem::find(&text.as_bytes()[from..], br"\u") {
        let at = from + found;
        let unit = |at: usize| {
            u16::from_str_radix(text.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok()
        };
        let is_escape = text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0;
        from = at + 2;
        match unit(at).filter(|_| is_escape) {
            Some(0xd800..0xdc00) if matches!(unit(at + ESCAPE), Some(0xdc00..0xe000)) => {
                from = at + 2 * ESCAPE;
            }
            Some(0xd800..0xe000) => text.to_mut().replace_range(from..at + ESCAPE, "fffd"),
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unpaired_surrogates_are_replaced() {
        for (json, text) in [
            (r#""cut \ud83d""#, "cut \u{fffd}"),
            (r#""\uDE00\ud83d\ud83d\ude00""#, "\u{fffd}\u{fffd}😀"),
            (r#""\\ud83d \\\ud83d é\u00e9""#, "\\ud83d \\\u{fffd} éé"),
        ] {
            assert_eq!(lenient_json::<String>(json.as_bytes()).unwrap(), text);
        }
        assert_eq!(lenient_json::<String>(b"\xef\xbb\xbf\"a\xff\"").unwrap(), "a\u{fffd}");
    }

    #[test]
    fn records_are_found_beside_damage() {
        for (line, records, sound) in [
            ("[1]\r\n", 1, true),
            ("\0\0[1]", 1, true),
            ("[1][2]", 2, true),
            ("{}[2]", 1, true),
            ("[1,\0\0[2]", 1, false),
            ("[1] [2", 1, false),
            ("", 0, true),
        ] {
            let mut found = 0;
            assert_eq!(each_record(line, |_: Vec<u8>| found += 1), sound, "{line:?}");
            assert_eq!(found, records, "{line:?}");
        }
    }
}
