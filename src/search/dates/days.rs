//! A stretch of days on the calendar.

use std::fmt;
use std::ops::Range;

use chrono::{Datelike, Months, NaiveDate, TimeDelta, Weekday};

/// From the first to the last. One that has no start begins at [`NaiveDate::MIN`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Days {
    pub first: NaiveDate,
    pub last: NaiveDate,
}

impl Days {
    pub fn one(day: NaiveDate) -> Self {
        Self { first: day, last: day }
    }

    pub fn day(year: i32, month: u32, day: u32) -> Option<Self> {
        NaiveDate::from_ymd_opt(year, month, day).map(Self::one)
    }

    pub fn months(year: i32, month: u32, count: u32) -> Option<Self> {
        let first = NaiveDate::from_ymd_opt(year, month, 1)?;
        Some(Self { first, last: first.checked_add_months(Months::new(count))?.pred_opt()? })
    }

    /// The day, week, month or year that a day is in.
    pub fn around(day: NaiveDate, unit: &str) -> Option<Self> {
        match unit.trim_end_matches("'s").trim_end_matches('s') {
            "day" => Some(Self::one(day)),
            "week" => {
                let week = day.week(Weekday::Mon).checked_days()?;
                Some(Self { first: *week.start(), last: *week.end() })
            }
            "month" => Self::months(day.year(), day.month(), 1),
            "year" => Self::months(day.year(), 1, 12),
            _ => None,
        }
    }

    /// The stretch between two shares of its length.
    pub fn share(self, share: Range<f64>) -> Self {
        let length = (self.last - self.first).num_days() as f64;
        let at = |share: f64| self.first + TimeDelta::days((length * share).round() as i64);
        Self { first: at(share.start), last: at(share.end) }
    }
}

impl fmt::Display for Days {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { first: NaiveDate::MIN, last } => write!(formatter, "up to {last}"),
            Self { first, last } if first == last => write!(formatter, "{first}"),
            Self { first, last } => write!(formatter, "{first} to {last}"),
        }
    }
}
