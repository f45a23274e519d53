//! Dates as people spell them.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use crate::model::{Time, when};

/// `%B` also reads a month's short name.
const DAYS: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d %B, %Y",
    "%d. %B %Y",
    "%d-%B-%Y",
    "%dst %B %Y",
    "%dnd %B %Y",
    "%drd %B %Y",
    "%dth %B %Y",
    "%B %d, %Y",
    "%B. %d, %Y",
    "%B %d %Y",
    "%B %dst, %Y",
    "%B %dnd, %Y",
    "%B %drd, %Y",
    "%B %dth, %Y",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%m-%d-%Y",
    "%d-%m-%Y",
];
const CLOCKS: &[&str] = &["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// Outside these years, the digits are a version or a serial number.
const YEARS: std::ops::Range<i32> = 1970..2200;

/// A date in a line, and the rest of the line.
#[derive(Debug, PartialEq)]
pub struct Dated<'a> {
    pub before: &'a str,
    /// The error is its spelling, where day and month could be either way round.
    pub time: Result<Time, &'a str>,
    pub after: &'a str,
}

/// The first date in a line, with its time of day if one follows. Local time unless it has a zone.
pub fn find(line: &str) -> Option<Dated<'_>> {
    let mut previous = ' ';
    let mut starts_word =
        |c: char| !std::mem::replace(&mut previous, c).is_alphanumeric() && c.is_alphanumeric();
    line.char_indices().filter(|&(_, c)| starts_word(c)).find_map(|(start, _)| {
        let (before, text) = line.split_at(start);
        let mut readings = DAYS.iter().filter_map(|format| {
            let (day, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
            let is_whole = !rest.starts_with(|c: char| c.is_ascii_digit())
                && (*format != "%Y%m%d" || text.len() - rest.len() == "20261104".len());
            (is_whole && YEARS.contains(&day.year())).then_some((day, rest))
        });
        let (day, rest) = readings.next()?;
        let (time, after) = with_clock(day, rest)?;
        let is_certain = readings.all(|(other, _)| other == day);
        let time = if is_certain { Ok(time) } else { Err(&text[..text.len() - rest.len()]) };
        Some(Dated { before, time, after })
    })
}

/// Whether a date is all that the text says.
pub fn is_all(text: &str) -> bool {
    let is_wordless = |text: &str| !text.contains(char::is_alphanumeric);
    find(text).is_some_and(|dated| {
        dated.time.is_ok() && is_wordless(dated.before) && is_wordless(dated.after)
    })
}

/// The date in a file's name.
pub fn day_in(file_name: &str) -> Option<Time> {
    find(file_name)?.time.ok()
}

fn with_clock(day: NaiveDate, text: &str) -> Option<(Time, &str)> {
    let clock = text.trim_start_matches(['T', 't', ',', ' ']);
    let clock = CLOCKS.iter().find_map(|f| NaiveTime::parse_and_remainder(clock, f).ok());
    // Noon keeps a bare date on its day in UTC too.
    let (clock, rest) = clock.or(NaiveTime::from_hms_opt(12, 0, 0).map(|noon| (noon, text)))?;
    let moment = NaiveDateTime::new(day, clock);
    let mut zone = chrono::format::Parsed::new();
    let offset = chrono::format::StrftimeItems::new("%#z");
    let zoned = chrono::format::parse_and_remainder(&mut zone, rest, offset).ok();
    match zoned.filter(|_| rest != text && !rest.starts_with(' ')) {
        Some(rest) => Some((when::in_zone(&zone.to_fixed_offset().ok()?, moment), rest)),
        None => Some((when::local(moment), rest)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<Result<String, &str>> {
        find(line).map(|dated| dated.time.map(Time::minute))
    }

    #[test]
    fn spellings_of_one_day_agree() {
        for line in [
            "2026-11-24",
            "on 2026/11/24.",
            "24.11.2026",
            "11/24/2026",
            "24/11/2026",
            "Tuesday, 24th November 2026",
            "NOV 24, 2026",
            "24-Nov-2026",
            "20261124-use-slugs.md",
            "2026年11月24日",
        ] {
            assert_eq!(read(line), Some(Ok("2026-11-24 12:00".into())), "{line}");
        }
    }

    #[test]
    fn a_time_of_day_and_a_zone_count() {
        assert_eq!(read("[2026-11-04 9:05 pm]"), Some(Ok("2026-11-04 21:05".into())));
        let dated = find("at 2026-11-04T09:12:00+02:00 sharp").unwrap();
        assert_eq!((dated.time.ok(), dated.after), (Time::parse("2026-11-04T07:12:00Z"), " sharp"));
    }

    #[test]
    fn doubt_is_named_and_numbers_are_not_dates() {
        assert_eq!(read("Date: 03/04/2026"), Some(Err("03/04/2026")));
        for line in ["v1.2.3", "10.1.0.0/16", "issue 202611", "0004-dns", "may 5 tries"] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
