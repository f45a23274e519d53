use super::Context;
use super::output::{self, FAINT, ID, STRONG, fit, paint, width};
use crate::app::Fresh;
use crate::distill::{self, rules};
use crate::error::Result;
use crate::export::escaped;
use crate::model::{By, Item, Tier};
use crate::text::{clip, counted, inline, wrap};

/// Of the rules that are not in Priority, this many are shown.
const OTHERS_SHOWN: usize = 30;

/// The id and its gap.
const MARGIN: usize = 10;

/// List the standing rules, the most repeated first
///
/// A rule that you have said in two sessions rises to Priority, where every brief looks for rules.
/// After `ledger unpin` or `ledger delete`, it never rises again.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ledger rules\n  ledger rules --markdown >> AGENTS.md")]
pub struct Args {
    /// Print those in Priority as lines for CLAUDE.md or AGENTS.md
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let all = context.read(Fresh::LEDGER, rules::standing)?;
    let (priority, others): (Vec<_>, Vec<_>) =
        all.iter().partition(|rule| rule.tier == Tier::Priority);
    if args.markdown && !context.json {
        if !others.is_empty() {
            let left = counted(others.len(), "rule");
            output::remark(&format!("Left out: {left} not in Priority. `ledger pin ID` adds one."));
        }
        return output::print(&priority.into_iter().map(bullet).collect::<String>());
    }
    if all.is_empty() {
        let unread = context.read(Fresh::AS_IT_IS, distill::unread_sessions)?;
        return context.print(&all, || none_yet(unread));
    }
    context.print(&all, || list(&priority, &others))
}

fn list(priority: &[&Item], others: &[&Item]) -> String {
    let section = |heading: &str, rules: &[&Item]| {
        let entries: String = rules.iter().map(|rule| entry(rule)).collect();
        (!rules.is_empty()).then(|| format!("{}\n{entries}", paint(STRONG, heading)))
    };
    let (shown, rest) = others.split_at(others.len().min(OTHERS_SHOWN));
    let more = format!("{} more: `ledger query --kind constraint --kind feedback`\n", rest.len());
    let sections = [
        section("In Priority", priority),
        section("Not in Priority; `ledger pin ID` puts one there", shown),
        (!rest.is_empty()).then_some(more),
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

fn entry(rule: &Item) -> String {
    let source = match (&rule.synced_from, rule.by, rule.sessions) {
        (Some(name), ..) => format!("from {}", clip(name, 40)),
        (None, By::Agent, _) => "noted by an agent".to_owned(),
        (None, By::Person, 0) => "added by you".to_owned(),
        (None, By::Person, sessions) => {
            format!("said in {}", counted(sessions as usize, "session"))
        }
    };
    let quote = rule.quote.as_ref().map(|quote| format!(": \"{quote}\"")).unwrap_or_default();
    let origin = fit(&format!("{source}, {}{quote}", rule.last_at.date()), MARGIN);
    let text = wrap(&format!("{}  {}", paint(ID, rule.id), scoped(rule)), width(), MARGIN);
    format!("{text}\n{:MARGIN$}{}\n", "", paint(FAINT, origin))
}

fn scoped(rule: &Item) -> String {
    let scope = if rule.scope.is_empty() { String::new() } else { format!("In {}/: ", rule.scope) };
    inline(&format!("{scope}{}", rule.text))
}

fn bullet(rule: &Item) -> String {
    let (text, mut is_code) = (scoped(rule), false);
    // In such a file, a bare `@path` pulls that file in.
    let words = text.split(' ').map(|word| {
        let is_import = !is_code && word.starts_with('@') && !word.contains('`');
        is_code ^= word.matches('`').count() % 2 == 1;
        if is_import { format!("`{word}`") } else { word.to_owned() }
    });
    format!("- {}\n", escaped(&words.collect::<Vec<_>>().join(" ")))
}
