use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::Context;
use super::output::{self, FAINT, ID, STRONG, fit, paint, width};
use crate::app::Fresh;
use crate::distill::{self, rules};
use crate::error::{Error, Result};
use crate::guard::counts::{self, Tally};
use crate::instructions::{block, conflicts};
use crate::model::{By, Item, Tier};
use crate::standing::Here;
use crate::text::{clip, counted, inline, wrap};
use crate::workspace::Workspace;

/// The most rules that are shown in each section, and the most of one rule. `--json` has all.
const SHOWN: usize = 40;
const RULE_CHARS: usize = 300;
const GUARDS_SHOWN: usize = 4;

/// The width of an id and the space after it.
const MARGIN: usize = 10;

const NONE_GLOBAL: &str = "No global rules yet. `ledger add constraint TEXT --global` records one, \
and `ledger pin --global ID` copies one from a project.";

/// List the rules, the most repeated first, with their guards
///
/// A rule that a model found rises to Priority once you have said it in two sessions.
/// After `ledger unpin` or `ledger delete`, it never rises again.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ledger rules\n  ledger rules --write AGENTS.md")]
pub struct Args {
    /// Print those in Priority as lines for CLAUDE.md or AGENTS.md
    #[arg(long)]
    markdown: bool,
    /// Keep those in Priority in one marked block of this file, and leave the rest of it as it is
    #[arg(long, value_name = "FILE", conflicts_with = "markdown")]
    write: Option<PathBuf>,
}

/// A rule as it is listed.
#[derive(serde::Serialize)]
struct Listed {
    #[serde(flatten)]
    rule: Item,
    /// How often its guards have stopped a call on this machine.
    stops: u64,
    #[serde(skip)]
    guards: Vec<Tally>,
    /// Whether the person has set it in another project too.
    #[serde(skip)]
    could_be_global: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if let Some(file) = &args.write {
        return write(&context.path(file), context);
    }
    // A file that the team reads never gets the person's global rules.
    let all = context.read(Fresh::LEDGER, |workspace| gather(workspace, !args.markdown))?;
    let (global, local): (Vec<_>, Vec<_>) =
        all.iter().partition(|listed| listed.rule.global && !args.markdown);
    let (priority, others): (Vec<_>, Vec<_>) =
        local.into_iter().partition(|listed| listed.rule.tier == Tier::Priority);
    if args.markdown && !context.json {
        if !others.is_empty() {
            let left = counted(others.len(), "rule");
            output::remark(&format!("Left out: {left} not in Priority. `ledger pin ID` adds one."));
        }
        return output::print(&String::from_iter(
            priority.iter().map(|listed| bullet(&listed.rule)),
        ));
    }
    if all.is_empty() && context.global {
        return context.print(&all, || NONE_GLOBAL.to_owned());
    }
    if all.is_empty() {
        let unread = context.read(Fresh::AS_IT_IS, distill::unread_sessions)?;
        return context.print(&all, || none_yet(unread));
    }
    let (project, rules) = (context.project()?, all.iter().map(|listed| &listed.rule));
    context.print(&all, || {
        list(&priority, &others, &global) + &in_doubt(&conflicts::find(&project, rules))
    })
}

fn write(file: &Path, context: &Context) -> Result<()> {
    if context.global {
        return Err(Error::input("your global rules are never written to a file")
            .hint("leave out --global to write this project's"));
    }
    let (report, conflicts) = context.with_app(|app| {
        let mut all = app.read(Fresh::LEDGER, rules::in_force)?;
        all.retain(|rule| rule.tier == Tier::Priority);
        Ok((block::write(app, file, &all)?, conflicts::find(&app.project, &all)))
    })?;
    context.print(&report, || {
        let block::BlockReport { path, rules, added, removed, already_there, changed } = &report;
        let (path, rules) = (inline(path), counted(*rules, "rule"));
        let mut text = match changed {
            true => format!("Wrote {rules} to {path}: {added} added, {removed} removed.\n"),
            false => format!("{path} is up to date, with {rules} in its block.\n"),
        };
        if *already_there > 0 {
            text += &format!(
                "{} left out, which the file already has.\n",
                counted(*already_there, "rule")
            );
        }
        text + &in_doubt(&conflicts)
    })
}

fn in_doubt(conflicts: &[conflicts::Conflict]) -> String {
    let line =
        |conflict: &conflicts::Conflict| format!("{}  {conflict}\n", paint(ID, conflict.rule));
    let lines: String = conflicts.iter().take(SHOWN).map(line).collect();
    let heading = paint(STRONG, "In doubt; change the file, or `ledger delete ID`");
    if lines.is_empty() { lines } else { format!("\n{heading}\n{lines}") }
}

fn gather(workspace: &Workspace, with_global: bool) -> Result<Vec<Listed>> {
    let mut all = rules::in_force(workspace)?;
    if with_global && !workspace.project.is_global() {
        all.extend(Here::of(workspace).global_rules());
    }
    let suggested = rules::worth_making_global(workspace, &all);
    let listed = |rule: Item| {
        let source = workspace.global().filter(|_| rule.global).unwrap_or(workspace);
        let guards = counts::tallies(source, &rule)?;
        let stops = guards.iter().map(|guard| guard.stops).sum();
        Ok(Listed { could_be_global: suggested.contains(&rule.id), rule, stops, guards })
    };
    all.into_iter().map(listed).collect()
}

fn list(priority: &[&Listed], others: &[&Listed], global: &[&Listed]) -> String {
    let section = |heading: &str, rules: &[&Listed]| {
        let entries: String =
            shown(rules).map(|listed| entry(&listed.rule) + &lines_below(listed)).collect();
        (!rules.is_empty()).then(|| format!("{}\n{entries}", paint(STRONG, heading)))
    };
    let left: usize =
        [priority, others].map(|rules| rules.len().saturating_sub(SHOWN)).iter().sum();
    let sections = [
        section("In Priority", priority),
        section("Not in Priority; `ledger pin ID` puts one there", others),
        (left > 0)
            .then(|| format!("{left} more: `ledger query --kind constraint --kind feedback`\n")),
        section("In all your projects", global),
        (global.len() > SHOWN)
            .then(|| format!("{} more: `ledger query --global`\n", global.len() - SHOWN)),
    ];
    Vec::from_iter(sections.into_iter().flatten()).join("\n")
}

fn none_yet(unread: usize) -> String {
    let by_hand = "Tell your agent one, or record it with `ledger add constraint TEXT`.";
    match unread {
        0 => format!("No rules yet. {by_hand}"),
        _ => format!(
            "No model has looked for rules in your {} yet: `ledger distill` does that.\n{by_hand}",
            counted(unread, "past session")
        ),
    }
}

/// The rules that are shown, in their order. Those with the most stops are always included.
fn shown<'a>(rules: &[&'a Listed]) -> impl Iterator<Item = &'a Listed> {
    let mut places = Vec::from_iter(0..rules.len());
    places.sort_by_key(|&place| Reverse(rules[place].stops));
    places.truncate(SHOWN);
    places.sort_unstable();
    places.into_iter().map(|place| rules[place])
}

fn lines_below(listed: &Listed) -> String {
    let guard = |Tally { pattern, strength, is_proposed, stops }: &Tally| {
        let stops = counted(*stops as usize, "stop");
        match is_proposed {
            true => format!("ask {pattern} ({stops}; acts as before until you pin it)"),
            false => format!("{strength} {pattern} ({stops})"),
        }
    };
    let lines = listed.guards.iter().take(GUARDS_SHOWN).map(guard);
    let left = listed.guards.len().saturating_sub(GUARDS_SHOWN);
    let more = (left > 0).then(|| format!("{left} more: `ledger show {}`", listed.rule.id));
    let hint = listed
        .could_be_global
        .then(|| format!("set in another project too: `ledger pin --global {}`", listed.rule.id));
    let caveats = listed.rule.caveats.iter().filter(|_| listed.rule.global).cloned();
    lines
        .chain(more)
        .chain(caveats)
        .chain(hint)
        .map(|line| format!("{:MARGIN$}{}\n", "", fit(&line, MARGIN)))
        .collect()
}

fn entry(rule: &Item) -> String {
    let source = match (rule.synced_from.as_deref().or(rule.origin_file()), rule.by, rule.sessions)
    {
        (Some(name), ..) if rule.amended_by().is_some() => {
            format!("yours, with details from {}", clip(name, 40))
        }
        (Some(name), ..) => format!("from {}", clip(name, 40)),
        (None, By::Agent, _) => "noted by an agent".to_owned(),
        (None, By::Person, 0) => "added by you".to_owned(),
        (None, By::Person, sessions) => {
            format!("said in {}", counted(sessions as usize, "session"))
        }
    };
    let quote = rule.quote.as_ref().map(|quote| format!(": \"{quote}\"")).unwrap_or_default();
    let caveats: String = rule.caveats.iter().map(|caveat| format!("; {caveat}")).collect();
    let origin = fit(&format!("{source}, {}{caveats}{quote}", rule.last_at.date()), MARGIN);
    let text = wrap(
        &format!("{}  {}", paint(ID, rule.id), clip(&scoped(rule), RULE_CHARS)),
        width(),
        MARGIN,
    );
    format!("{text}\n{:MARGIN$}{}\n", "", paint(FAINT, origin))
}

fn scoped(rule: &Item) -> String {
    let scope = if rule.scope.is_empty() { String::new() } else { format!("In {}/: ", rule.scope) };
    inline(&format!("{scope}{}", rule.text))
}

fn bullet(rule: &Item) -> String {
    block::bullet(rule) + "\n"
}
