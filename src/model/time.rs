//! Instants: UTC in the ledger and in JSON, local time for people.

use std::ops::{Add, Sub};

use chrono::{DateTime, Datelike, Local, SecondsFormat, TimeDelta, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::text::counted;

/// Milliseconds since the Unix epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    /// Before and after every time that is stored.
    pub const FIRST: Self = Self(i64::MIN);
    pub const LAST: Self = Self(i64::MAX);

    pub fn now() -> Self {
        // Lets tests of ageing and of skewed clocks set the time of the real binary.
        let pretended = std::env::var("LEDGER_TEST_NOW").ok().and_then(|now| Self::parse(&now));
        pretended.unwrap_or_else(|| Self(Utc::now().timestamp_millis()))
    }

    /// Reads RFC 3339.
    pub fn parse(text: &str) -> Option<Self> {
        let time = Self(DateTime::parse_from_rfc3339(text).ok()?.timestamp_millis());
        time.is_storable().then_some(time)
    }

    /// Whether RFC 3339, with its four-digit years, can hold it in UTC.
    pub fn is_storable(self) -> bool {
        DateTime::from_timestamp_millis(self.0)
            .is_some_and(|time| (0..=9999).contains(&time.year()))
    }

    pub fn rfc3339(self) -> String {
        self.utc().to_rfc3339_opts(SecondsFormat::Millis, true)
    }

    pub fn local(self) -> DateTime<Local> {
        self.utc().with_timezone(&Local)
    }

    /// `2026-11-04`, in local time.
    pub fn date(self) -> String {
        self.local().format("%Y-%m-%d").to_string()
    }

    /// `2026-11-04 09:12`, in local time.
    pub fn minute(self) -> String {
        self.local().format("%Y-%m-%d %H:%M").to_string()
    }

    /// `3 days ago`.
    pub fn ago(self, now: Self) -> String {
        let age = now - self;
        let units =
            [(age.num_days(), "day"), (age.num_hours(), "hour"), (age.num_minutes(), "minute")];
        match units.into_iter().find(|(count, _)| *count > 0) {
            Some((count, unit)) => format!("{} ago", counted(count as usize, unit)),
            None => "just now".to_owned(),
        }
    }

    fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }
}

impl From<std::time::SystemTime> for Time {
    fn from(time: std::time::SystemTime) -> Self {
        Self(DateTime::<Utc>::from(time).timestamp_millis())
    }
}

impl Sub for Time {
    type Output = TimeDelta;

    fn sub(self, earlier: Self) -> TimeDelta {
        self.utc() - earlier.utc()
    }
}

impl Add<TimeDelta> for Time {
    type Output = Self;

    fn add(self, delta: TimeDelta) -> Self {
        Self(self.0.saturating_add(delta.num_milliseconds()))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.rfc3339())
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("a time is written in RFC 3339"))
    }
}
