//! Times as people type them: `2w`, `yesterday`, `2026-11-04`.

use chrono::{Days, Local, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone};

use super::Time;
use crate::error::{Error, Result};

/// A time to look back to, as in `--since 2w`.
pub fn past(typed: &str, now: Time) -> Result<Time> {
    parse(typed, now, -1)
}

/// The end of a time to look back to, as in `--until yesterday`. A day is taken whole.
fn end_of_past(typed: &str, now: Time) -> Result<Time> {
    let time = past(typed, now)?;
    let is_day = !typed.contains(':') && span(&typed.trim().to_lowercase()).is_none();
    let next_day = time.local().date_naive().succ_opt().filter(|_| is_day);
    Ok(next_day.map_or(Time(time.0 + 1), |day| local(day.and_time(NaiveTime::MIN))))
}

/// The two ends of a search, from `--since` and `--until`.
pub fn bounds(
    since: Option<&str>,
    until: Option<&str>,
    now: Time,
) -> Result<(Option<Time>, Option<Time>)> {
    let since = since.map(|typed| past(typed, now)).transpose()?;
    let until = until.map(|typed| end_of_past(typed, now)).transpose()?;
    if since.zip(until).is_some_and(|(since, until)| since >= until) {
        return Err(Error::input("`since` is later than `until`").hint("swap the two"));
    }
    Ok((since, until))
}

/// A time to wait for, as in `snooze 2w`.
pub fn future(typed: &str, now: Time) -> Result<Time> {
    parse(typed, now, 1)
}

fn parse(typed: &str, now: Time, direction: i32) -> Result<Time> {
    let text = typed.trim().to_lowercase();
    let today = now.local().date_naive();
    let day = match text.as_str() {
        "today" => Some(today),
        "yesterday" => today.checked_sub_days(Days::new(1)),
        "tomorrow" => today.checked_add_days(Days::new(1)),
        _ => NaiveDate::parse_from_str(&text.replace('/', "-"), "%Y-%m-%d").ok(),
    };
    let minute = || NaiveDateTime::parse_from_str(&text.replace('t', " "), "%Y-%m-%d %H:%M").ok();
    let starts_with_year = text.bytes().take_while(u8::is_ascii_digit).count() == 4;
    let on_calendar = day.map(|day| day.and_time(NaiveTime::MIN)).or_else(minute);
    // `01/02/03` would parse as the year 1.
    let on_calendar = on_calendar.filter(|_| starts_with_year || !text.contains(['/', '-']));
    let direction = if text.ends_with(" ago") { -1 } else { direction };
    let shown = crate::text::clip(typed, 40);
    let time = Time::parse(typed.trim())
        .or_else(|| on_calendar.map(local))
        .or_else(|| Some(now + span(&text)?.checked_mul(direction)?))
        .ok_or_else(|| {
            Error::input(format!("`{shown}` is not a time"))
                .hint("write it as 12h, 3d, 2w, 6mo, yesterday, tomorrow or 2026-11-04")
        })?;
    if !time.is_storable() {
        return Err(Error::input(format!("`{shown}` is too far off"))
            .hint("give a time between the years 0 and 9999"));
    }
    Ok(time)
}

/// Whether it falls on a later day than tomorrow, by the local calendar.
pub fn is_after_tomorrow(time: Time, now: Time) -> bool {
    (time.local().date_naive() - now.local().date_naive()).num_days() > 1
}

/// A time on the local clock.
pub fn local(time: NaiveDateTime) -> Time {
    in_zone(&Local, time)
}

/// A time on that zone's clocks. One that a change to summer time skips is taken as UTC.
pub fn in_zone(zone: &impl TimeZone, time: NaiveDateTime) -> Time {
    let zoned = zone.from_local_datetime(&time).earliest();
    Time(zoned.map_or(time.and_utc().timestamp_millis(), |time| time.timestamp_millis()))
}

fn span(text: &str) -> Option<TimeDelta> {
    let text = text.trim_start_matches("in ").trim_end_matches(" ago");
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let minutes = match unit.trim().trim_end_matches('s') {
        "min" | "minute" => 1,
        "h" | "hour" => 60,
        "d" | "day" => 60 * 24,
        "w" | "week" => 60 * 24 * 7,
        "mo" | "month" => 60 * 24 * 30,
        "y" | "year" => 60 * 24 * 365,
        _ => return None,
    };
    TimeDelta::try_minutes(i64::from(count.parse::<u16>().ok()?) * minutes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_run_both_ways_and_dates_are_local() {
        let now = Time::parse("2026-11-18T12:00:00Z").unwrap();
        assert_eq!(past("2w", now).unwrap().rfc3339(), "2026-11-04T12:00:00.000Z");
        assert_eq!(future("3 Days", now).unwrap().rfc3339(), "2026-11-21T12:00:00.000Z");
        assert_eq!(past("2026/11/04", now).unwrap().minute(), "2026-11-04 00:00");
        assert_eq!(past("2026-11-04T09:30", now).unwrap().minute(), "2026-11-04 09:30");
        assert_eq!(past("Yesterday", now).unwrap().date(), (now + TimeDelta::days(-1)).date());
    }

    #[test]
    fn a_time_that_could_not_be_read_back_is_refused() {
        let now = Time::parse("2026-11-18T12:00:00Z").unwrap();
        for typed in ["9999y", "65535y", "9999-12-31T23:00:00-12:00"] {
            assert!(future(typed, now).is_err() && past(typed, now).is_err(), "{typed}");
        }
        let far = future("7000y", now).unwrap();
        assert_eq!(Time::parse(&far.rfc3339()), Some(far));
    }

    #[test]
    fn what_could_mean_two_things_is_refused() {
        for typed in ["01/02/03", "01/02/2026", "3m", "soon", ""] {
            assert!(past(typed, Time(0)).is_err(), "{typed}");
        }
    }
}
