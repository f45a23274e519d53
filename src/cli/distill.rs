use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::Context;
use super::output::{self, ID, fit, paint};
use crate::app::{App, Fresh};
use crate::distill::{self, Job, Plan, Supervisor, Tally, Unsent, auto, rules};
use crate::error::{Error, Fault, Result};
use crate::model::{Item, Kind};
use crate::project::hook_log;
use crate::text::{counted, grouped};

const RULES_SHOWN: usize = 15;

/// Have a model read ended sessions, and keep what matters
///
/// One small call for each session finds its rules, decisions, failed approaches and open
/// questions. It goes where the session went (same client, endpoint and account) or nowhere, unless
/// you set `distill_command`. It is sent your prompts and the agent's closing messages, redacted. At
/// a terminal it asks first.
#[derive(clap::Args)]
#[command(
    visible_alias = "distil",
    after_help = "Examples:\n  ledger distill --limit 10\n  ledger distill --dry-run 5f0c2a9e"
)]
pub struct Args {
    /// Only these sessions, even if read before, by id or the start of one [default: all that have ended and are unread, oldest first]
    #[arg(value_name = "SESSION")]
    sessions: Vec<String>,
    /// Read at most N sessions
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Say what would go where, and call nothing; with a SESSION, print the request
    #[arg(long)]
    dry_run: bool,
    /// How a hook has sessions read without waiting for it
    #[arg(long, hide = true, conflicts_with_all = ["sessions", "limit", "dry_run"])]
    auto: bool,
}

#[derive(Default, Serialize)]
struct DistillCounts<'a> {
    sessions: usize,
    saved: usize,
    restated: usize,
    superseded: usize,
    answered: usize,
    tokens: u64,
    /// The sessions that are still to be read, or that nothing here can read.
    left: usize,
    /// How many sessions go to each.
    destinations: BTreeMap<String, usize>,
    unsent: &'a [Unsent],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requests: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.auto {
        let outcome = context.with_app(|app| auto::run(app, &*on_interrupt()?));
        return outcome.inspect_err(|error| {
            hook_log::append("distill", &context.folder().unwrap_or_default(), &error.in_full());
        });
    }
    context.with_app(|app| {
        let mut plan =
            app.read(Fresh::HISTORY, |ledger| Plan::of(ledger, &args.sessions, args.limit))?;
        if context.can_ask() && !args.dry_run {
            if !plan.jobs.is_empty() {
                output::say(&cost(&plan))?;
                output::confirm("Go ahead?")?;
            }
            plan.add_agreed(args.limit, agrees_to_send);
        }
        if args.dry_run || plan.jobs.is_empty() {
            let requests = if args.sessions.is_empty() { Vec::new() } else { plan.requests(app)? };
            return preview(&plan, requests, context);
        }
        if args.sessions.is_empty() && args.limit.is_none() {
            distill::remember_unsent(&app.project, &plan);
        }
        carry_out(app, &plan, context)
    })
}

fn agrees_to_send(why: &str, jobs: &[&Job]) -> bool {
    let Some(first) = jobs.first() else { return false };
    let (sessions, tokens) =
        (counted(jobs.len(), "session"), about(jobs.iter().map(|job| job.tokens).sum()));
    let told = output::say(&format!(
        "\n{sessions} cannot be sent unasked: {why}. If you agree, that is {tokens}, through {}.",
        first.model
    ));
    told.and_then(|()| output::confirm("Send there?")).is_ok()
}

fn preview(plan: &Plan, requests: Vec<String>, context: &Context) -> Result<()> {
    let counts = DistillCounts {
        sessions: plan.jobs.len(),
        tokens: plan.tokens(),
        left: plan.unsent.len(),
        destinations: plan.destinations(),
        unsent: &plan.unsent,
        requests,
        ..DistillCounts::default()
    };
    if !context.json && !counts.requests.is_empty() {
        output::remark(
            format!("{}\nNothing was sent.\n{}", cost(plan), shortfall(plan)).trim_end(),
        );
        return output::print(&counts.requests.join("\n"));
    }
    context.print(&counts, || match plan.jobs.first() {
        None if plan.unsent.is_empty() => "Nothing to distill: no ended session is unread.".into(),
        None => shortfall(plan),
        Some(first) => format!(
            "{}\nNothing was sent. `ledger distill --dry-run {}` prints the first request.\n{}",
            cost(plan),
            fit(&first.session, 0),
            shortfall(plan)
        ),
    })
}

pub(super) fn carry_out(app: &mut App, plan: &Plan, context: &Context) -> Result<()> {
    let stop = on_interrupt()?;
    let tally = distill::run(app, plan, &mut Progress::of(plan), &stop)?;
    let unread = plan.jobs.len() - tally.sessions;
    let counts = DistillCounts {
        sessions: tally.sessions,
        saved: tally.saved.len(),
        restated: tally.restated,
        superseded: tally.superseded,
        answered: tally.answered,
        tokens: tally.tokens,
        left: unread + plan.unsent.len(),
        destinations: plan.destinations(),
        unsent: &plan.unsent,
        requests: Vec::new(),
    };
    // With no terminal, leave the announcement to the next hook.
    let risen = if context.can_ask() { rules::take_risen(app)? } else { Vec::new() };
    context.print(&counts, || summary(&tally, &risen) + &shortfall(plan))?;

    let again =
        format!("{} left; `ledger distill` carries on from here", counted(unread, "session"));
    let mut faults = tally.faults;
    faults.extend(stop.load(Ordering::Relaxed).then(|| Error::failed("interrupted")));
    faults.dedup_by(|a, b| a.message == b.message);
    // Findings that were checked and refused are no failure of the run.
    let last =
        faults.iter().rposition(|fault| fault.fault != Fault::Input).map(|at| faults.remove(at));
    faults.iter().for_each(|fault| output::report("warning", fault));
    let Some(last) = last else { return Ok(()) };
    Err(if last.hint.is_some() { last } else { last.hint(again) })
}

/// What a plan would read, where, and for how many tokens.
pub(super) fn cost(plan: &Plan) -> String {
    let all =
        format!("{} to read, for {}", counted(plan.jobs.len(), "session"), about(plan.tokens()));
    match &Vec::from_iter(plan.destinations())[..] {
        [(only, _)] => format!("{all}, through {only}."),
        several => several.iter().fold(all + ":", |text, (destination, sessions)| {
            format!("{text}\n  {sessions} through {destination}")
        }),
    }
}

pub(super) fn about(tokens: u64) -> String {
    format!("about {} tokens", grouped(tokens.next_multiple_of(1_000)))
}

pub(super) fn shortfall(plan: &Plan) -> String {
    plan.shortfall().iter().map(|line| format!("{line}\n")).collect()
}

fn summary(tally: &Tally, risen: &[Item]) -> String {
    if tally.tokens == 0 {
        return String::new();
    }
    let mut saved = BTreeMap::new();
    for item in &tally.saved {
        *saved
            .entry(if item.kind.is_rule() { Kind::Constraint } else { item.kind })
            .or_insert(0) += 1;
    }
    let found = saved.iter().map(|(kind, &count)| match kind {
        Kind::Constraint => counted(count, "rule"),
        Kind::Failed => counted(count, "failed attempt"),
        Kind::Question => counted(count, "open question"),
        kind => counted(count, &kind.to_string()),
    });
    let changes = [
        (tally.restated, "said again"),
        (tally.superseded, "superseded"),
        (tally.answered, "answered"),
    ];
    let changes = changes.iter().filter(|(count, _)| *count > 0);
    let changes = Vec::from_iter(changes.map(|(count, what)| format!("{count} {what}"))).join(", ");

    let (read, tokens) = (counted(tally.sessions, "session"), grouped(tally.tokens));
    let mut text = format!("Read {read} for {tokens} tokens.\n");
    text += &match Vec::from_iter(found).join(", ") {
        none if none.is_empty() && tally.sessions == 0 => String::new(),
        none if none.is_empty() => "Found nothing new.\n".to_owned(),
        found => format!("Saved {found}.\n"),
    };
    if !changes.is_empty() {
        text += &format!("Of what was known: {changes}.\n");
    }
    let rules: Vec<_> = tally.saved.iter().filter(|item| item.kind.is_rule()).collect();
    if !rules.is_empty() {
        text += "\nRules that it found; `ledger delete ID` removes one:\n";
        text.extend(rules.into_iter().take(RULES_SHOWN).map(rule_line));
    }
    if !risen.is_empty() {
        text += "\nYou have repeated these, so they are now in Priority; `ledger unpin ID` undoes that:\n";
        text.extend(risen.iter().map(rule_line));
    }
    if !tally.saved.is_empty() {
        text += "\n`ledger rules`, `ledger questions` and `ledger query` show it all.\n";
    }
    text
}

fn rule_line(rule: &Item) -> String {
    format!("  {} {}\n", paint(ID, rule.id), fit(&rule.text, 11))
}

/// Drawn on stderr, and only on a terminal.
struct Progress(ProgressBar);

impl Progress {
    fn of(plan: &Plan) -> Self {
        let style =
            ProgressStyle::with_template("Distilling {wide_bar} {pos}/{len} {elapsed} {msg}");
        let bar = ProgressBar::new(plan.jobs.len() as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(500));
        Self(bar)
    }
}

impl Supervisor for Progress {
    fn progress(&mut self, tally: &Tally) {
        self.0.inc(1);
        self.0.set_message(format!("{} found", tally.saved.len()));
    }
}

/// Set by Ctrl-C, so that the model's program is ended too, and what was found is reported.
fn on_interrupt() -> Result<Arc<AtomicBool>> {
    use signal_hook::consts;
    let stop = Arc::default();
    #[cfg(unix)]
    let signals = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
    #[cfg(not(unix))]
    let signals = [consts::SIGINT, consts::SIGTERM];
    for signal in signals {
        signal_hook::flag::register(signal, Arc::clone(&stop)).map_err(Error::failed)?;
    }
    Ok(stop)
}
