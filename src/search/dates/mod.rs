//! The time that a search names, as in "the cache in May", and how much it favours what was said then.

mod days;
mod names;
mod phrase;

use std::fmt;

use chrono::{NaiveDate, NaiveTime, TimeDelta};

use crate::error::Result;
use crate::model::search::{Filter, Hit};
use crate::model::{Time, when};
use crate::workspace::Workspace;
use days::Days;
use phrase::Calendar;

/// What was said at the time scores this many times as much. It is no filter, since people
/// misremember dates.
const WEIGHT: f64 = 4.0;

/// People also discuss a thing in the days after it. Those days get this share of the boost at
/// first, and the share halves every few days.
const AFTERWARDS_SHARE: f64 = 0.6;
const HALF_LIFE_DAYS: f64 = 5.0;
const AFTERWARDS: TimeDelta = TimeDelta::days(14);

/// "Before the 10th" has no start, and means just before more often than long before.
const LONG_BEFORE_SHARE: f64 = 0.7;

#[derive(Debug, Clone, PartialEq)]
pub struct Period {
    /// The words that named it.
    pub typed: String,
    days: Days,
}

/// The first time that a search names outside quotes, and the rest of the search.
pub fn read(workspace: &Workspace, typed: &str) -> Result<Option<(Period, String)>> {
    let day = |time: Time| time.local().date_naive();
    let today = day(Time::now());
    let Some((mut days, place)) = phrase::find(typed, Calendar { today, latest: today }) else {
        return Ok(None);
    };
    // In a project that has lain idle, "in May" is the last May in which it was worked on.
    if let Some((first, last)) = workspace.ledger.first_and_last_said()?
        && days.first > day(last)
        && let Some((earlier, _)) = phrase::find(typed, Calendar { today, latest: day(last) })
        && earlier.last >= day(first)
    {
        days = earlier;
    }
    let rest = format!("{} {}", &typed[..place.start], &typed[place.end..]);
    Ok(Some((Period { typed: typed[place].to_owned(), days }, rest)))
}

impl Period {
    pub fn contains(&self, time: Time) -> bool {
        (self.start()..self.end()).contains(&time)
    }

    /// An item counts if it was first or last stated then.
    pub fn has(&self, hit: &Hit) -> bool {
        self.contains(hit.at()) || matches!(hit, Hit::Item(hit) if self.contains(hit.item.at))
    }

    /// What multiplies the score of something said at this time.
    pub fn weight(&self, time: Time) -> f64 {
        let days =
            time.0.abs_diff(self.end().0) as f64 / TimeDelta::days(1).num_milliseconds() as f64;
        let nearness = 0.5_f64.powf(days / HALF_LIFE_DAYS);
        let share = match self.contains(time) {
            true if self.days.first == NaiveDate::MIN => {
                LONG_BEFORE_SHARE + (1.0 - LONG_BEFORE_SHARE) * nearness
            }
            true => 1.0,
            false if time < self.start() || time >= self.end() + AFTERWARDS => 0.0,
            false => AFTERWARDS_SHARE * nearness,
        };
        1.0 + (WEIGHT - 1.0) * share
    }

    /// The filter, kept to this time.
    pub fn only(&self, filter: &Filter) -> Filter {
        narrowed(filter, self.start(), self.end())
    }

    /// The filter, kept to the days after this time that are still favoured.
    pub fn after(&self, filter: &Filter) -> Filter {
        narrowed(filter, self.end(), self.end() + AFTERWARDS)
    }

    fn start(&self) -> Time {
        if self.days.first == NaiveDate::MIN { Time::FIRST } else { midnight(self.days.first) }
    }

    fn end(&self) -> Time {
        self.days.last.succ_opt().map_or(Time::LAST, midnight)
    }
}

fn narrowed(filter: &Filter, start: Time, end: Time) -> Filter {
    let until = Some(filter.until.map_or(end, |until| until.min(end)));
    Filter { since: filter.since.max(Some(start)), until, ..filter.clone() }
}

fn midnight(day: NaiveDate) -> Time {
    when::local(day.and_time(NaiveTime::MIN))
}

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.days.fmt(formatter)
    }
}
