//! Bare `ledger`: where this project stands, and what to do next.

use super::Context;
use super::output::{FAINT, STRONG, fit, paint};
use crate::app::Fresh;
use crate::error::Result;
use crate::install::checks;
use crate::items::wording;
use crate::model::Time;
use crate::status::{Status, status};
use crate::text::{counted, inline};

pub fn run(context: &Context) -> Result<()> {
    let status = context.read(Fresh::EVERYTHING, status)?;
    let is_installed = checks::is_installed(&context.project()?);
    context.print(&status, || {
        format!("{}\n\n{}", overview(&status).join("\n"), next_steps(&status, is_installed))
    })
}

fn overview(status: &Status) -> Vec<String> {
    let branch =
        status.branch.as_ref().map(|branch| format!(" on {}", inline(branch))).unwrap_or_default();
    let mut lines = vec![format!("{}{branch}", paint(STRONG, inline(&status.project)))];
    let mut add = |label: &str, text: &str| {
        if !text.is_empty() {
            lines.push(format!("  {} {}", paint(FAINT, format!("{label:7}")), fit(text, 10)));
        }
    };
    if let Some((handoff, at)) = &status.handoff {
        add("Goal", &handoff.goal);
        add("State", &wording::state(handoff, 400));
        add("Next", &handoff.next);
        add(
            "Swept",
            &wording::joined(
                &[at.ago(Time::now()), status.stale.clone().unwrap_or_default()],
                ", ",
            ),
        );
    }
    let notes = status.items - status.rules - status.decisions;
    let held = listed(&[(status.rules, "rule"), (status.decisions, "decision"), (notes, "note")]);
    add("Holds", if held.is_empty() { "no rules or decisions yet" } else { &held });
    add("History", &listed(&[(status.sessions, "session"), (status.compactions, "compaction")]));
    add("Distill", &status.distill.summary().unwrap_or_default());
    add("Fault", status.distill.fault.as_deref().unwrap_or_default());
    lines
}

/// `2 rules, 1 note`, without the things of which there are none.
fn listed(counts: &[(usize, &str)]) -> String {
    let some = counts.iter().filter(|(count, _)| *count > 0);
    Vec::from_iter(some.map(|&(count, noun)| counted(count, noun))).join(", ")
}

fn next_steps(status: &Status, is_installed: bool) -> String {
    let questions = format!("go through {}", counted(status.questions, "open question"));
    let unread =
        format!("have a model find the rules in {}", counted(status.unread, "past session"));
    let unsent = format!("see why {} stayed unread", counted(status.distill.unsent, "session"));
    let steps = [
        (!is_installed, "ledger install", "set up your agent, and read this project's past"),
        (
            status.cut_short,
            "/save-before-compact",
            "in your agent: finish the sweep that was cut short",
        ),
        (
            !status.cut_short && is_installed && status.handoff.is_none(),
            "/save-before-compact",
            "in your agent: save where the work stands",
        ),
        (status.handoff.is_some(), "ledger resume", "read the handoff"),
        (status.questions > 0, "ledger questions", &questions),
        (status.distill.fault.is_some(), "ledger distill", "try the model again"),
        (status.unread > 0 && status.distill.summary().is_none(), "ledger distill", &unread),
        (status.distill.unsent > 0, "ledger distill", &unsent),
        (status.rules > 0, "ledger rules", "see the rules that hold here"),
        (status.compactions > 0, "ledger audit", "see what each compaction dropped"),
        (status.items + status.sessions > 0, "ledger query WORDS", "find a past decision"),
        (true, "ledger --help", "list every command"),
    ];
    let line = |(_, command, what): (bool, &str, &str)| {
        format!("  {} {}\n", paint(STRONG, format!("{command:21}")), fit(what, 24))
    };
    steps.into_iter().filter(|(applies, ..)| *applies).map(line).collect()
}
