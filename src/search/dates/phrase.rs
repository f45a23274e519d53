//! Finds a phrase such as "on 3 March", "last week" or "before the 10th", and works out its days.
//!
//! Each function reads from the start of some words, and gives its value with the words left over.

use std::ops::Range;

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};

use super::days::Days;
use super::names::{self, is_among};
use crate::text::terms::terms;

/// The words that lead up to a date, in the languages whose months are known.
const LEADS: &str = "in on at during around from towards toward of im am en el em au nel il op в";

#[derive(Clone, Copy)]
pub struct Calendar {
    pub today: NaiveDate,
    /// A date with no year is the last such that begins by this day.
    pub latest: NaiveDate,
}

type Words<'a> = &'a [&'a str];
type Read<'a, T> = Option<(T, Words<'a>)>;

/// The days of the first date outside quotes, and the bytes that name them.
pub fn find(typed: &str, calendar: Calendar) -> Option<(Days, Range<usize>)> {
    let places = places(typed);
    let lower: Vec<_> = places.iter().map(|place| typed[place.clone()].to_lowercase()).collect();
    let words: Vec<_> = lower.iter().map(String::as_str).collect();
    (0..words.len()).find_map(|at| {
        let (days, rest) = calendar.phrase(&words[at..], &words[..at])?;
        Some((days, places[at].start..places[words.len() - rest.len() - 1].end))
    })
}

/// Where each word is. A quotation is one word, quotes and all, and so is no date.
fn places(typed: &str) -> Vec<Range<usize>> {
    let (mut places, mut start, mut is_quoted) = (Vec::new(), 0, false);
    let mut end_word = |start: usize, end: usize| {
        let word = typed[start..end].trim_end_matches('.');
        places.extend((!word.is_empty()).then_some(start..start + word.len()));
    };
    for (at, c) in typed.char_indices() {
        let (word, after) = (&typed[start..at], at + c.len_utf8());
        is_quoted ^= matches!(c, '"' | '“' | '”');
        if is_quoted {
            continue;
        }
        if c.is_whitespace()
            || ",?!;()¿".contains(c)
            || (c == '-' && word.eq_ignore_ascii_case("mid"))
        {
            end_word(start, at);
            start = after;
        } else if "年月日号년월일".contains(c) && word.ends_with(|c: char| c.is_ascii_digit())
        {
            // `5月` is a word, whatever stands on either side of it.
            let number = start + word.trim_end_matches(|c: char| c.is_ascii_digit()).len();
            end_word(start, number);
            end_word(number, after);
            start = after;
        }
    }
    end_word(start, typed.len());
    places
}

impl Calendar {
    fn phrase<'a>(self, words: Words<'a>, before: Words) -> Read<'a, Days> {
        let day = TimeDelta::days(1);
        let until = |last| Days { first: NaiveDate::MIN, last };
        let since = |first: NaiveDate| Days { first, last: self.today.max(first) };
        let bounded = |rest, bound: &dyn Fn(Days) -> Days| {
            self.part(rest, true).map(|(days, rest)| (bound(days), rest))
        };
        match words {
            ["before", rest @ ..] | ["prior", "to", rest @ ..] => {
                bounded(rest, &|days| until(days.first - day))
            }
            ["until" | "till", rest @ ..] | ["as", "of", rest @ ..] | ["up", "to", rest @ ..] => {
                bounded(rest, &|days| until(days.last))
            }
            ["since", rest @ ..] => bounded(rest, &|days| since(days.first)),
            ["after", rest @ ..] => bounded(rest, &|days| since(days.last + day)),
            // "What did we do on Friday" names a day, and "never deploy on Friday" does not.
            ["on", name, rest @ ..] if weekday(name).is_some() && asks_of_the_past(before) => {
                let named = self.named(rest, false);
                named.or_else(|| self.beside(&words[1..])).or(Some((self.last(name)?, rest)))
            }
            _ => {
                let led = skip(words, LEADS);
                (self.between(words).or_else(|| self.beside(led)))
                    .or_else(|| self.part(led, led.len() < words.len()))
            }
        }
    }

    /// "between 11 August and 15 August 2023", where the end may give the year for both.
    fn between<'a>(self, words: Words<'a>) -> Read<'a, Days> {
        let ["between" | "from", start @ ..] = words else { return None };
        let (_, ["and" | "to", end @ ..]) = self.part(start, true)? else { return None };
        let (Days { last, .. }, rest) = self.part(end, true)?;
        let (Days { first, .. }, _) = Self { latest: last, ..self }.part(start, true)?;
        (first <= last).then_some((Days { first, last }, rest))
    }

    /// "the week before 9 June". It takes in that day, on which the week was probably spoken of.
    fn beside<'a>(self, words: Words<'a>) -> Read<'a, Days> {
        let words = skip(skip(words, "the"), "last");
        let (count, words) = match words {
            [count, rest @ ..] if let Some(count) = names::number(count) => (count, rest),
            _ => (1, words),
        };
        let [unit, side @ ("before" | "after"), date @ ..] = words else { return None };
        let length = if *unit == "weekend" || weekday(unit).is_some() { 7 } else { days_in(unit)? };
        let length = TimeDelta::days(length * i64::from(count));
        let (Days { first, last }, rest) = self.part(date, true)?;
        let days = match *side {
            "before" if date[0] == "yesterday" => Days::one(first.checked_sub_signed(length)?),
            "before" => Days { first: first.checked_sub_signed(length)?, last: first },
            _ => Days { first: last, last: last.checked_add_signed(length)? },
        };
        Some((days, rest))
    }

    /// A date or a part of one: "early May", "the first week of October". `is_led` says that a word
    /// such as "in" came before, without which "May" or "2024" may be anything.
    fn part<'a>(self, words: Words<'a>, is_led: bool) -> Read<'a, Days> {
        let week =
            |name: &str| ["first", "second", "third", "fourth"].iter().position(|n| *n == name);
        let part = || {
            let (share, date) = match skip(words, "the") {
                ["early", date @ ..] | ["beginning" | "start", "of", date @ ..] => {
                    (0.0..0.34, date)
                }
                ["mid", date @ ..] | ["middle", "of", date @ ..] => (0.33..0.67, date),
                ["late", date @ ..] | ["end", "of", date @ ..] => (0.66..1.0, date),
                ["first", "half", "of", date @ ..] => (0.0..0.5, date),
                ["second", "half", "of", date @ ..] => (0.5..1.0, date),
                ["last", "week" | "weekend", "of", date @ ..] => (0.75..1.0, date),
                [nth, "week" | "weekend", "of", date @ ..] => {
                    let start = week(nth)? as f64 * 0.23;
                    (start..start + 0.25, date)
                }
                _ => return None,
            };
            let (days, rest) = self.relative(date).or_else(|| self.named(date, true))?;
            Some((days.share(share), rest))
        };
        part().or_else(|| self.relative(words)).or_else(|| self.named(words, is_led))
    }

    /// What is counted from today: "yesterday", "last month", "3 days ago".
    fn relative<'a>(self, words: Words<'a>) -> Read<'a, Days> {
        let back = |count: u32, unit: &str| {
            self.today.checked_sub_signed(TimeDelta::days(days_in(unit)? * i64::from(count)))
        };
        let past = |count, unit| Some(Days { first: back(count, unit)?, last: self.today });
        Some(match words {
            ["last", _, "of", ..] | ["the", "last", _, "of", ..] => return None,
            ["today", rest @ ..] | ["this", "morning" | "afternoon", rest @ ..] => {
                (Days::one(self.today), rest)
            }
            ["yesterday" | "yesterday's", rest @ ..] | ["last", "night", rest @ ..] => {
                (Days::one(self.today.pred_opt()?), rest)
            }
            ["this", unit, rest @ ..] => (Days::around(self.today, unit)?, rest),
            ["last", name, rest @ ..] if let Some(days) = self.last(name) => (days, rest),
            ["the", "last" | "past", unit, rest @ ..] if let Some(days) = past(1, unit) => {
                (days, rest)
            }
            ["the", "last" | "past", count, unit, rest @ ..]
            | ["last" | "past", count, unit, rest @ ..] => {
                (past(names::number(count)?, unit)?, rest)
            }
            [count, unit, "ago", rest @ ..] => {
                (Days::around(back(names::number(count)?, unit)?, unit)?, rest)
            }
            _ => return None,
        })
    }

    /// "last week", "last Friday", "last May": the latest that is over.
    fn last(self, name: &str) -> Option<Days> {
        let last_weekday =
            |wanted: Weekday| back_from(self.today).skip(1).find(|day| day.weekday() == wanted);
        if let Some(wanted) = weekday(name) {
            last_weekday(wanted).map(Days::one)
        } else if name == "weekend" {
            let last = last_weekday(Weekday::Sun)?;
            Some(Days { first: last.pred_opt()?, last })
        } else if let Some((month, length)) = months(name) {
            let mut each =
                (0..3).filter_map(|back| Days::months(self.today.year() - back, month, length));
            each.find(|days| days.last < self.today)
        } else {
            Days::around(Days::around(self.today, name)?.first.pred_opt()?, name)
        }
    }

    /// A day, month, season or year by its name or number.
    fn named<'a>(self, words: Words<'a>, is_led: bool) -> Read<'a, Days> {
        let (article, words) = (words, skip(words, "the"));
        let [word, after @ ..] = words else { return None };
        if let Some(found) =
            in_digits(word).map(|days| (days, after)).or_else(|| self.with_units(words))
        {
            return Some(found);
        }
        if let (Some(day), [name, rest @ ..]) = (day_of_month(word), skip(after, "of de"))
            && let Some(month) = names::month(name)
        {
            // "Step 2 may fail."
            let is_sure = is_led || *name != "may" || rest.is_empty();
            return self.in_year(rest, is_sure, |year| Days::day(year, month, day));
        }
        if let (Some(month), [day, rest @ ..]) = (names::month(word), skip(after, "the"))
            && let Some(day) = day_of_month(day)
        {
            // "May 3 workers share it?"
            let is_sure = is_led || *word != "may" || ends_phrase(rest);
            return self.in_year(rest, is_sure, |year| Days::day(year, month, day));
        }
        if let Some((month, length)) = months(word) {
            // "In spring" is as likely to mean the framework.
            let has_article = article.len() > words.len();
            let is_sure = names::is_plain_month(word)
                || is_led && (*word != "spring" || has_article && ends_phrase(after));
            return self.in_year(after, is_sure, |year| Days::months(year, month, length));
        }
        // Not "on the 2nd attempt", nor "after 2000 requests".
        if !is_led || !ends_phrase(after) {
            return None;
        }
        let days = match year(word) {
            Some(year) => {
                Days::months(year, 1, 12).filter(|_| (2000..=self.today.year()).contains(&year))
            }
            None if word.ends_with(char::is_alphabetic) => {
                let day = day_of_month(word)?;
                back_from(self.latest).find(|date| date.day() == day).map(Days::one)
            }
            None => None,
        };
        Some((days?, after))
    }

    /// `2026年5月3日` or `5월`.
    fn with_units<'a>(self, words: Words<'a>) -> Read<'a, Days> {
        let take = |words: Words<'a>, units: &[char]| match words {
            [word, rest @ ..]
                if let Some(Ok(n)) = word.strip_suffix(units).map(str::parse::<u16>) =>
            {
                (Some(n), rest)
            }
            _ => (None, words),
        };
        let (year, rest) = take(words, &['年', '년']);
        let (month, rest) = take(rest, &['月', '월']);
        let (month, (day, rest)) = (u32::from(month?), take(rest, &['日', '号', '일']));
        let make = |year| {
            day.map_or(Days::months(year, month, 1), |day| Days::day(year, month, day.into()))
        };
        Some((year.map_or_else(|| self.latest_of(make), |year| make(year.into()))?, rest))
    }

    /// Takes the year that follows. Without one, the words are a date only if `is_sure`.
    fn in_year<'a>(
        self,
        words: Words<'a>,
        is_sure: bool,
        make: impl Fn(i32) -> Option<Days>,
    ) -> Read<'a, Days> {
        match skip(words, "of de") {
            [word, rest @ ..] if let Some(year) = year(word) => Some((make(year)?, rest)),
            ["last", "year", rest @ ..] => Some((make(self.today.year() - 1)?, rest)),
            ["this", "year", rest @ ..] => Some((make(self.today.year())?, rest)),
            _ => Some((self.latest_of(make).filter(|_| is_sure)?, words)),
        }
    }

    /// Eight years always hold a 29 February.
    fn latest_of(self, make: impl Fn(i32) -> Option<Days>) -> Option<Days> {
        (0..8)
            .filter_map(|back| make(self.latest.year() - back))
            .find(|days| days.first <= self.latest)
    }
}

fn back_from(day: NaiveDate) -> impl Iterator<Item = NaiveDate> {
    std::iter::successors(Some(day), NaiveDate::pred_opt)
}

/// The words after the first, if that is a listed one.
fn skip<'a>(words: Words<'a>, list: &str) -> Words<'a> {
    if words.first().is_some_and(|word| is_among(word, list)) { &words[1..] } else { words }
}

/// Whether no noun follows, which a number before it would be counting.
fn ends_phrase(rest: Words) -> bool {
    rest.first().is_none_or(|next| terms(next).is_empty())
}

fn asks_of_the_past(words: Words) -> bool {
    words.iter().any(|word| is_among(word, "did was were said") || word.ends_with("ed"))
}

/// `2026-03-03`, `2026/03/03`, `3.3.2026` or `2026-03`. `3/4/2026` could be either of two days.
fn in_digits(word: &str) -> Option<Days> {
    let number = |digits: &str| digits.parse().ok().filter(|_| digits.len() <= 2);
    match word.split(['-', '/']).collect::<Vec<_>>()[..] {
        [y, m, d] => Days::day(year(y)?, number(m)?, number(d)?),
        [y, m] if m.len() == 2 => Days::months(year(y)?, number(m)?, 1),
        _ => match word.split('.').collect::<Vec<_>>()[..] {
            [d, m, y] => Days::day(year(y)?, number(m)?, number(d)?),
            _ => None,
        },
    }
}

fn year(word: &str) -> Option<i32> {
    word.parse().ok().filter(|year| (1970..2100).contains(year))
}

fn day_of_month(word: &str) -> Option<u32> {
    let bare = ["st", "nd", "rd", "th", "er"].iter().find_map(|ending| word.strip_suffix(ending));
    bare.unwrap_or(word).parse().ok().filter(|day| (1..=31).contains(day))
}

/// The first month of a month or a season, and how many it has.
fn months(name: &str) -> Option<(u32, u32)> {
    names::month(name).map(|month| (month, 1)).or_else(|| Some((names::season(name)?, 3)))
}

/// Chrono would also take "sat" and "sun".
fn weekday(name: &str) -> Option<Weekday> {
    name.parse().ok().filter(|_| name.ends_with("day"))
}

fn days_in(unit: &str) -> Option<i64> {
    match unit.trim_end_matches('s') {
        "day" => Some(1),
        "week" => Some(7),
        "month" => Some(30),
        "year" => Some(365),
        _ => None,
    }
}
