//! A date in a search says when, and is no word to look for.

use proptest::prelude::*;

use crate::support::transcript::Transcript;
use crate::support::{Sandbox, seeded};
use crate::{assert_has, assert_lacks};

/// A Tuesday.
const NOW: &str = "2026-09-15T12:00:00Z";

fn project_with_three_caches() -> Sandbox {
    let project = Sandbox::new().with_env("TZ", "UTC");
    for (day, place) in [("02-10", "SQLite"), ("05-10", "memory"), ("09-14", "Varnish")] {
        let text = format!("Cache the prices in {place}");
        project.at(&format!("2026-{day}T12:00:00Z")).add(&["decision", &text]);
    }
    project.at(NOW)
}

fn places(project: &Sandbox, args: &[&str]) -> Vec<String> {
    let texts = project.each("text", &[&["query"], args].concat());
    texts.iter().map(|text| text.rsplit(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn the_result_says_how_a_date_was_read() {
    let project = project_with_three_caches();
    for (typed, days) in [
        ("in May", "2026-05-01 to 2026-05-31"),
        ("December", "2025-12-01 to 2025-12-31"),
        ("in May last year", "2025-05-01 to 2025-05-31"),
        ("on 3 March 2026", "2026-03-03"),
        ("on October 13, 2023", "2023-10-13"),
        ("on the 8th of December, 2023", "2023-12-08"),
        ("29 Feb", "2024-02-29"),
        ("2026-03-03", "2026-03-03"),
        ("in 2025", "2025-01-01 to 2025-12-31"),
        ("in summer 2021", "2021-06-01 to 2021-08-31"),
        ("yesterday", "2026-09-14"),
        ("the day before yesterday", "2026-09-13"),
        ("on Friday", "2026-09-11"),
        ("last Tuesday", "2026-09-08"),
        ("last week", "2026-09-07 to 2026-09-13"),
        ("last month", "2026-08-01 to 2026-08-31"),
        ("in the last 3 days", "2026-09-12 to 2026-09-15"),
        ("two weeks ago", "2026-08-31 to 2026-09-06"),
        ("before the 10th", "up to 2026-09-09"),
        ("as of 1 February, 2023", "up to 2023-02-01"),
        ("since August", "2026-08-01 to 2026-09-15"),
        ("in mid-August", "2026-08-11 to 2026-08-21"),
        ("in the first week of October 2023", "2023-10-01 to 2023-10-09"),
        ("the week before 9 June 2023", "2023-06-02 to 2023-06-09"),
        ("between August 11 and August 15 2023", "2023-08-11 to 2023-08-15"),
        ("am 3. März", "2026-03-03"),
        ("en mayo de 2025", "2025-05-01 to 2025-05-31"),
        ("в феврале", "2026-02-01 to 2026-02-28"),
        ("2026年5月3日", "2026-05-03"),
    ] {
        let found = project.ok(&["query", &format!("how did we cache {typed}?")]);
        assert_has!(found, format!("Read `{typed}` as {days}."));
        assert_lacks!(found, "Nothing found");
    }
}

#[test]
fn what_only_looks_like_a_date_is_a_word() {
    let project = project_with_three_caches();
    for typed in [
        "we may cache prices",
        "may 3 workers cache",
        "step 2 may cache",
        "cache on the last day of the month",
        "cache in Spring",
        "cache edition 2024",
        "cache after 2000 requests",
        "cache on the 2nd attempt",
        "never cache on Friday",
        "cache 3/4/2026",
        "cache the last price",
        "cache \"in May\"",
    ] {
        assert_lacks!(project.ok(&["query", typed]), "Read `");
    }
}

#[test]
fn a_date_favours_its_time_and_hides_nothing() {
    let project = project_with_three_caches();
    assert_eq!(places(&project, &["price cache in February"]), ["SQLite", "Varnish", "memory"]);
    assert_eq!(places(&project, &["how did we cache prices in May 2026"])[0], "memory");
    assert_eq!(places(&project, &["cache before May"])[0], "SQLite");
    assert_has!(project.ok(&["query", "cache in July"]), "These are from other times", "Varnish");
    // Nothing was said this May, so it is the one in which there was work.
    assert_eq!(places(&project.at("2028-06-01T00:00:00Z"), &["cache in May"])[0], "memory");
}

#[test]
fn a_date_alone_lists_that_time() {
    let project = project_with_three_caches();
    assert_eq!(places(&project, &["what did we decide in February?"]), ["SQLite"]);
    assert_has!(project.ok(&["query", "what happened in July"]), "2026-07-01", "Nothing found");
    project.add(&["fact", "The licence ends on 2027-01-31"]);
    assert_eq!(places(&project, &["2027-01-31"]), ["2027-01-31"]);
}

#[test]
fn a_weak_match_from_that_time_is_found_among_many_better_ones() {
    let project = Sandbox::new().with_env("TZ", "UTC").at(NOW);
    let mut old = Transcript::claude("old", &project.dir);
    old.at("2026-03-04T09:00:00Z").prompt("Yesterday the deploy broke the login page for an hour");
    let mut new = Transcript::claude("new", &project.dir);
    new.at("2026-03-18T09:00:00Z");
    for number in 0..80 {
        new.prompt(&format!("Run deploy {number}")).reply("Done");
    }
    for transcript in [&old, &new] {
        project.ok(&["ingest", transcript.save(&project.home).to_str().unwrap()]);
    }
    assert_eq!(project.each("session", &["query", "deploy"])[0], "new");
    assert_eq!(project.each("session", &["query", "deploy on 3 March"])[0], "old");
    assert_eq!(project.each("session", &["query", "deploy on 4 March"])[0], "old");
    assert_eq!(project.each("session", &["query", "deploy", "--until=2026-03-16"]), ["old"]);
}

#[test]
fn a_time_is_searched_whole_in_whatever_order_it_was_captured() {
    let project = Sandbox::new().with_env("TZ", "UTC").at(NOW);
    for (session, day) in
        [("late", "03-20"), ("june", "06-01"), ("early", "03-02"), ("last", "03-25")]
    {
        let mut talk = Transcript::claude(session, &project.dir);
        talk.at(&format!("2026-{day}T09:00:00Z")).prompt(&format!("Deploy it, {session}"));
        talk.reply("Done.").compaction(&format!("Rolled back, {session}")).save(&project.home);
        project.ok(&["ingest"]);
    }
    for word in ["deploy", "rolled"] {
        let mut found =
            project.each("session", &["query", word, "--since=2026-03-01", "--until=2026-03-31"]);
        found.sort();
        assert_eq!(found, ["early", "last", "late"]);
    }
}

#[test]
fn until_takes_its_day_whole() {
    let project = project_with_three_caches();
    assert_eq!(places(&project, &["cache", "--until=2026-05-09"]), ["SQLite"]);
    assert_eq!(places(&project, &["--since=2026-05-10", "--until=2026-05-10"]), ["memory"]);
    assert_eq!(places(&project, &["--until=2026-05-10T11:59"]), ["SQLite"]);
    assert_eq!(places(&project, &["--until=2w"]), ["memory", "SQLite"]);
    assert_has!(project.refused(&["query", "--since=1d", "--until=2w"]), "later than");
}

#[test]
fn a_quoted_phrase_with_no_hit_is_tried_without_its_quotes() {
    let project = project_with_three_caches();
    assert_has!(project.ok(&["query", "\"memory cache\""]), "without the quotes", "in memory");
    assert_lacks!(project.ok(&["query", "\"in memory\""]), "without the quotes", "SQLite");
}

#[test]
fn a_search_of_all_projects_reads_dates_and_quotes_as_one_search() {
    let project = project_with_three_caches();
    let other = project.in_dir(project.home.join("other"));
    std::fs::create_dir_all(&other.dir).unwrap();
    other.git_init();
    other.add(&["decision", "Size the memory cache by hand"]);
    assert_eq!(places(&other, &["--all-projects", "cache in February"])[0], "SQLite");
    assert_eq!(places(&project, &["--all-projects", "\"memory cache\""]), ["hand"]);
    assert_has!(
        project.ok(&["query", "--all-projects", "\"cache memory\" in May"]),
        "Read `",
        "quotes"
    );
}

#[test]
fn no_jumble_of_date_words_fails() {
    let project = project_with_three_caches();
    let word = "(in|the|last|before|after|since|between|and|of|end|mid-|may|31st|65535|years|ago|\
                2099|0-0-0|5月|\"|friday|yesterday|cache)";
    proptest!(seeded(60), |(typed in proptest::string::string_regex(&format!("({word} ){{1,6}}")).unwrap())| {
        project.ok(&["query", "--", &typed]);
    });
}
