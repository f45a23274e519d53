use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::Context;
use super::output::{self, ID, fit, paint};
use crate::app::{App, Fresh};
use crate::distill::{self, Plan, Supervisor, Tally, auto, rules};
use crate::error::{Error, Result};
use crate::model::{Item, Kind};
use crate::project::homes::abbreviated;
use crate::project::{Config, hook_log};
use crate::text::{counted, grouped};

/// Have a model read ended sessions, and keep what matters
///
/// One small call for each session finds its rules, decisions, failed approaches and open
/// questions. It goes through the client that the session ran in, or through `distill_command`, and
/// is sent your prompts and the agent's closing messages, redacted. At a terminal it asks first.
#[derive(clap::Args)]
#[command(
    visible_alias = "distil",
    after_help = "Examples:\n  ledger distill --limit 10\n  ledger distill --dry-run 5f0c2a9e"
)]
pub struct Args {
    /// Only these sessions, by id or the start of one [default: all that have ended, oldest first]
    #[arg(value_name = "SESSION")]
    sessions: Vec<String>,
    /// Read at most N sessions
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Say what it would take, and call nothing; with a SESSION, print the request
    #[arg(long)]
    dry_run: bool,
    /// How a hook has sessions read without waiting for it
    #[arg(long, hide = true, conflicts_with_all = ["sessions", "limit", "dry_run"])]
    auto: bool,
}

#[derive(Default, Serialize)]
struct Counts {
    sessions: usize,
    saved: usize,
    restated: usize,
    superseded: usize,
    answered: usize,
    tokens: u64,
    /// The sessions that are still to be read, or that nothing here can read.
    left: usize,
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
        let plan =
            app.read(Fresh::HISTORY, |ledger| Plan::of(ledger, &args.sessions, args.limit))?;
        if args.dry_run || plan.jobs.is_empty() {
            let requests = if args.sessions.is_empty() { Vec::new() } else { plan.requests(app)? };
            return preview(&plan, requests, context);
        }
        if context.can_ask() {
            output::confirm(&format!("{}. Go ahead?", cost(&plan)))?;
        }
        carry_out(app, &plan, context)
    })
}

fn preview(plan: &Plan, requests: Vec<String>, context: &Context) -> Result<()> {
    let (sessions, tokens, left) = (plan.jobs.len(), plan.tokens(), plan.unserved);
    let counts = Counts { sessions, tokens, left, requests, ..Counts::default() };
    if !context.json && !counts.requests.is_empty() {
        output::remark(&format!("{}. Nothing was sent.", cost(plan)));
        return output::print(&counts.requests.join("\n"));
    }
    context.print(&counts, || match plan.jobs.first() {
        None => {
            plan.shortfall().unwrap_or("Nothing to distill: no ended session is unread.".into())
        }
        Some(first) => format!(
            "{}. Nothing was sent.\n`ledger distill --dry-run {}` prints the first request.\n{}",
            cost(plan),
            fit(&first.session, 0),
            plan.shortfall().unwrap_or_default()
        ),
    })
}

fn carry_out(app: &mut App, plan: &Plan, context: &Context) -> Result<()> {
    let stop = on_interrupt()?;
    let tally = distill::run(app, plan, &mut Progress::of(plan), &stop)?;
    let unread = plan.jobs.len() - tally.sessions;
    let counts = Counts {
        sessions: tally.sessions,
        saved: tally.saved.len(),
        restated: tally.restated,
        superseded: tally.superseded,
        answered: tally.answered,
        tokens: tally.tokens,
        left: unread + plan.unserved,
        requests: Vec::new(),
    };
    // Where nobody is watching, a hook tells them later.
    let risen = if context.can_ask() { rules::take_risen(app)? } else { Vec::new() };
    context.print(&counts, || summary(&tally, &risen) + &plan.shortfall().unwrap_or_default())?;

    let again =
        format!("{} left; `ledger distill` carries on from here", counted(unread, "session"));
    let mut faults = tally.faults;
    faults.extend(stop.load(Ordering::Relaxed).then(|| Error::failed("interrupted")));
    faults.dedup_by(|a, b| a.message == b.message);
    let Some(last) = faults.pop() else { return Ok(()) };
    faults.iter().for_each(|fault| output::report("warning", fault));
    Err(if last.hint.is_some() { last } else { last.hint(again) })
}

/// `12 sessions to read, for about 48,000 tokens, through `claude``.
fn cost(plan: &Plan) -> String {
    let (sessions, programs) = (counted(plan.jobs.len(), "session"), plan.programs());
    let tokens = grouped(plan.tokens().next_multiple_of(1_000));
    format!("{sessions} to read, for about {tokens} tokens, through {programs}")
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
        none if none.is_empty() => "Found nothing new.\n".to_owned(),
        found => format!("Saved {found}.\n"),
    };
    if !changes.is_empty() {
        text += &format!("Of what was known: {changes}.\n");
    }
    if !risen.is_empty() {
        text += "\nYou have repeated these, so they are now in Priority; `ledger unpin ID` undoes that:\n";
        text.extend(
            risen.iter().map(|rule| format!("  {} {}\n", paint(ID, rule.id), fit(&rule.text, 11))),
        );
    }
    if !tally.saved.is_empty() {
        text += "\n`ledger rules`, `ledger questions` and `ledger query` show it all.\n";
    }
    text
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

/// `install` asks this at a terminal, until the person has answered it once.
pub fn offer(context: &Context) -> Result<()> {
    // A fault in the settings has been reported by now, and without capture there is nothing to read.
    let config = Config::load(&context.project()?).ok().filter(|config| config.capture);
    let Some(config) = config.filter(|_| context.can_ask()) else { return Ok(()) };
    if Config::user_has_set("auto_distill")? {
        return Ok(());
    }
    let plan = context.read(Fresh::LEDGER, |workspace| Plan::of(workspace, &[], None))?;
    let cap = grouped(config.distill_tokens_per_day);
    let past = match plan.jobs.is_empty() {
        true => String::new(),
        false => format!(" This project's past is {}.", cost(&plan)),
    };
    output::say(&format!(
        "\nA model can read each session once it has ended, and keep its rules, decisions and open \
         questions. That is one small call through the client that the session ran in, which is sent \
         your prompts and the agent's closing messages, redacted. It covers past sessions too, in \
         every project that you work in, and stops at {cap} tokens a day.{past}"
    ))?;
    plan.shortfall().iter().try_for_each(|shortfall| output::say(shortfall))?;
    let is_wanted = output::confirm("Turn that on?").is_ok();
    let file = abbreviated(&Config::set_for_user("auto_distill", is_wanted)?);
    output::say(&format!("Saved `auto_distill = {is_wanted}` in {file}."))
}
