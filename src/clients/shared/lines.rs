//! Splits a transcript into lines in bounded memory.
//!
//! A huge line is nearly always a few huge strings (an image, a file's contents) around something
//! worth keeping, so the middles of those strings are dropped as they stream past.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use super::json::mended;
use crate::model::limits::LINE_BYTES;

/// How much of a line is read between shortenings. Few real lines are longer.
const STEP: usize = 2 << 20;

/// Bytes kept at each end of a long string: more than the ledger stores of any text.
const END: usize = 512 << 10;

pub struct Line<'a> {
    /// None if it is over the limit even when shortened.
    pub text: Option<Cow<'a, str>>,
    /// Its bytes in the file.
    pub size: u64,
    /// Whether a newline ends it.
    pub ended: bool,
}

pub struct Lines<R> {
    source: R,
    buffer: Vec<u8>,
    /// Set at the end of the input, where reading must stop: what the client appends next may be
    /// the rest of a line.
    exhausted: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(source: R) -> Self {
        Self { source, buffer: Vec::new(), exhausted: false }
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.buffer.clear();
        let (mut size, mut ended, mut fits) = (0, false, true);
        while !ended && !self.exhausted {
            let read = (&mut self.source).take(STEP as u64).read_until(b'\n', &mut self.buffer)?;
            size += read as u64;
            ended = self.buffer.ends_with(b"\n");
            self.exhausted = !ended && read < STEP;
            if fits && size >= STEP as u64 {
                shorten_strings(&mut self.buffer);
                fits = self.buffer.len() <= LINE_BYTES;
            }
            if !fits {
                self.buffer.clear();
            }
        }
        Ok((size > 0).then(|| Line { text: fits.then(|| mended(&self.buffer)), size, ended }))
    }
}

/// Drops the middle of each long string in the start of a JSON text.
fn shorten_strings(json: &mut Vec<u8>) {
    let mut from = 0;
    while let Some(quote) = json.get(from..).and_then(|rest| memchr::memchr(b'"', rest)) {
        let start = from + quote + 1;
        let mut end = string_end(json, start);
        if end - start > 2 * END {
            let mut cuts = (start + END..=end - END).filter(|&at| is_between_characters(json, at));
            if let (Some(first), Some(last)) = (cuts.next(), cuts.next_back()) {
                end -= json.drain(first..last).len();
            }
        }
        from = end + 1;
    }
}

fn string_end(json: &[u8], mut at: usize) -> usize {
    while let Some(found) = json.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if json[at + found] == b'"' {
            return at + found;
        }
        at += found + 2;
    }
    json.len()
}

/// Whether `at`, deep inside a string, is surely in neither an escape nor a UTF-8 sequence.
fn is_between_characters(json: &[u8], at: usize) -> bool {
    match json[at] {
        b'\\' => json[at - 1] != b'\\',
        0x80..0xc0 => false,
        _ => !json[at - r"\u123".len()..at].contains(&b'\\'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_string_keeps_its_ends_and_stays_json() {
        for filler in ["x", "語", r"\u8a9e", r#"\"\\\n"#] {
            let json = format!("[\"a{}z\",\"after\"]\n", filler.repeat(2 * STEP / filler.len()));
            let mut lines = Lines::new(json.as_bytes());
            let line = lines.next().unwrap().unwrap();
            assert_eq!((line.size, line.ended), (json.len() as u64, true));
            let text = line.text.unwrap();
            assert!(text.len() < 3 * END, "{filler}");
            let [long, after]: [String; 2] = serde_json::from_str(&text).unwrap();
            assert!(long.starts_with('a') && long.ends_with('z') && !long.contains('\u{fffd}'));
            assert_eq!(after, "after");
        }
    }

    #[test]
    fn a_line_that_cannot_be_shortened_is_passed_over() {
        let json = format!("{}\n[1]", "7".repeat(LINE_BYTES + 1));
        let mut lines = Lines::new(json.as_bytes());
        assert!(lines.next().unwrap().unwrap().text.is_none());
        assert_eq!(lines.next().unwrap().unwrap().text.unwrap(), "[1]");
    }
}
