//! The backlog as text: real decisions in full, and the rest as counts.

use std::fmt::Display;

use anstyle::Style;

use crate::app::Fresh;
use crate::cli::Context;
use crate::cli::output::{FAINT, GOOD, ID, STRONG, fit, paint, width};
use crate::detect::unnumbered;
use crate::error::Result;
use crate::model::{Confidence, Item, Status, Time};
use crate::questions::{self, Backlog, Listed, STALE_AFTER};
use crate::search::short;
use crate::text::{self, clip, counted};

const SCREENFUL: usize = 15;

/// The columns of an id and the gap after it.
pub const MARGIN: usize = 10;

/// Prose is hard to follow across more columns than this.
const WIDEST: usize = 110;

/// A recorded question may be pages long, and `show` has all of it.
const SHOWN_CHARS: usize = 500;

pub fn run(all: bool, limit: Option<usize>, context: &Context) -> Result<()> {
    let backlog =
        context.read(Fresh::EVERYTHING, |workspace| questions::backlog(workspace, all))?;
    // Programs have always been given the passing offers, which people are only told the number of.
    let is_offer =
        |item: &Item| item.status == Status::Open && item.guess == Some(Confidence::Minor);
    let listed =
        backlog.items.iter().filter(|item| all || item.listed == Some(true) || is_offer(item));
    let listed: Vec<_> = listed.take(limit.unwrap_or(usize::MAX)).collect();
    context.print(&listed, || {
        if all && !backlog.items.is_empty() {
            let cards = listed.iter().map(|item| card(&Listed { item, times: 1 }));
            cards.collect::<Vec<_>>().join("\n")
        } else {
            folded(&backlog, limit.unwrap_or(SCREENFUL))
        }
    })
}

fn folded(backlog: &Backlog, limit: usize) -> String {
    let real = backlog.entries();
    let mut parts = vec![match real.len() {
        0 => "No open questions.\n".to_owned(),
        count => paint(STRONG, counted(count, "open question")) + "\n",
    }];
    parts.extend(real.iter().take(limit).map(card));

    let snoozed = backlog.items.iter().filter(|item| item.status == Status::Snoozed).count();
    let unlisted = || backlog.open().filter(|item| item.listed != Some(true));
    let offers = unlisted().filter(|item| item.guess == Some(Confidence::Minor)).count();
    let left = unlisted().count() - offers;
    let beyond = real.len().saturating_sub(limit);
    let hidden = [
        (beyond, format!("{beyond} more")),
        (left, format!("{left} left behind")),
        (offers, counted(offers, "passing offer")),
        (snoozed, format!("{snoozed} snoozed")),
    ];
    let hidden: Vec<_> = hidden.into_iter().filter(|part| part.0 > 0).map(|part| part.1).collect();
    let mut hints = String::new();
    if !hidden.is_empty() {
        hints += &format!("Not shown: {}. See them with `--all`.\n", hidden.join(", "));
    }
    if real.iter().any(|entry| backlog.stale.contains(&entry.item.id)) {
        hints += &format!(
            "Untouched for {} days: {}. Clear them with `ledger questions drop --stale`.\n",
            STALE_AFTER.num_days(),
            stale(backlog, &real)
        );
    }
    hints += if real.is_empty() {
        "What the agent asks and you leave unanswered collects here.\n\
         Add your own with `ledger add question TEXT`.\n"
    } else {
        "Next: `ledger questions review`, or `ledger questions answer ID TEXT`.\n"
    };
    parts.push(hints);
    parts.join("\n")
}

/// `drop --stale` also drops the stale ones that are not shown.
fn stale(backlog: &Backlog, real: &[Listed]) -> String {
    let shown = real.iter().filter(|entry| backlog.stale.contains(&entry.item.id)).count();
    match backlog.stale.len() - shown {
        0 => format!("{shown} of these"),
        others => format!("{shown} of these, and {others} not shown"),
    }
}

/// One question with its context, its options, its answer and where it came from.
pub fn card(entry: &Listed) -> String {
    let item = entry.item;
    let mut lines = wrap(&item.text, MARGIN, STRONG);
    if !item.details.why.is_empty() {
        lines.extend(wrap(&format!("Context: {}", item.details.why), MARGIN, Style::new()));
    }
    let options = (1..).zip(&item.details.options);
    lines.extend(
        options
            .map(|(number, option)| format!("{number}. {}", fit(unnumbered(option), MARGIN + 4))),
    );
    lines.extend(item.answer.iter().flat_map(|answer| wrap(&format!("→ {answer}"), MARGIN, GOOD)));
    lines.extend(wrap(&origin(item, entry.times), MARGIN, FAINT));
    beside(ID, item.id, &lines)
}

/// Lines with a label in the margin of the first.
pub fn beside(style: Style, label: impl Display, lines: &[String]) -> String {
    let lines = lines.join(&format!("\n{:MARGIN$}", ""));
    format!("{}{lines}\n", paint(style, format!("{label:MARGIN$}")))
}

/// Someone's text as painted lines that fit beside `used` columns.
pub fn wrap(text: &str, used: usize, style: Style) -> Vec<String> {
    let text = text::wrap(&clip(text, SHOWN_CHARS), width().min(WIDEST) - used, 0);
    text.lines().map(|line| paint(style, line)).collect()
}

fn origin(item: &Item, times: usize) -> String {
    let standing = match (item.status, item.guess) {
        (Status::Open, Some(Confidence::Minor)) => Some("passing offer".to_owned()),
        (Status::Open, _) if item.listed == Some(false) => Some("left behind".to_owned()),
        (Status::Open, Some(Confidence::Doubtful)) => {
            Some("talked over, perhaps settled".to_owned())
        }
        (Status::Open, _) => None,
        (status, _) => Some(match item.until {
            Some(until) => format!("{status} until {}", until.date()),
            None => status.to_string(),
        }),
    };
    let source = if item.guess.is_some() || item.line.is_some() { "asked" } else { "recorded" };
    let parts = [
        Some(format!("{source} {}", item.at.ago(Time::now()))),
        (times > 1).then(|| format!("{times} times")),
        item.synced_from.as_ref().map(|author| format!("by {author}")),
        item.branch.as_ref().map(|branch| format!("on {branch}")),
        item.session.as_ref().map(|name| format!("session {}", short(name))),
        standing,
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
