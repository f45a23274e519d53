//! What the agent and the person are told at a stop.

use super::Match;
use crate::items::wording::{gist, quote_to_show, their_words};
use crate::model::Strength;
use crate::recall;
use crate::text::{clip, inline, length, without_closing_tags};

const BUDGET: usize = 590;

/// However many rules match, each keeps this much of its text.
const SHORTEST_RULE: usize = 50;
const MOST_RULES: usize = 20;

const STOPPED: &str = "ledger stopped this call, and none of it ran. On record:";
const ONCE: &str = "Follow that. If this call does not break it, or the person has asked for this \
anyway, repeat the call and it will run. Never disguise a call to get it through.";
const ASK_FIRST: &str = "It needs the person's yes. Ask them and end your turn; after their answer \
the call will run. Never disguise a call to get it through.";
const ASK_LEAD: &str = "It needs the person's yes, and you cannot ask them. Leave it undone, and \
say so in your report.";
const ASKING: &str = "ledger: a rule of the person's leaves this call to them.";

/// What becomes of a call that guards match.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// It is refused, and runs if it is repeated.
    Once,
    /// It is refused until the person's next message.
    AskFirst { is_subagent: bool },
    /// The client asks the person for permission.
    Ask,
}

/// For the agent, or for the client's question to the person.
pub fn reason(matches: &[Match], verdict: Verdict) -> String {
    let (heading, footing) = match verdict {
        Verdict::Once => (STOPPED, ONCE),
        Verdict::AskFirst { is_subagent: false } => (STOPPED, ASK_FIRST),
        Verdict::AskFirst { is_subagent: true } => (STOPPED, ASK_LEAD),
        Verdict::Ask => (ASKING, ""),
    };
    let shown = &matches[..matches.len().min(MOST_RULES)];
    let room = (BUDGET - heading.len() - footing.len()) / shown.len().max(1);
    let lines: String = shown.iter().map(|found| line(found, room)).collect();
    format!("{heading}\n{lines}{footing}").trim_end().to_owned()
}

/// The one line that the person sees.
pub fn notice(matches: &[Match], verdict: Verdict) -> String {
    let Some(Match { rule, pattern, .. }) = matches.first() else { return String::new() };
    let verb = if verdict == Verdict::Ask { "asking before" } else { "stopped" };
    let others = match matches.len() - 1 {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!(
        "ledger: {verb} `{}`: \"{}\" [{}]{others}",
        clip(pattern, 40),
        clip(&rule.text, 60),
        rule.id
    )
}

fn line(Match { rule, strength, .. }: &Match, room: usize) -> String {
    let tag = format!("[{}]", recall::tag(rule));
    let room = room.saturating_sub(length(&tag) + "-  \n".len()).max(SHORTEST_RULE);
    // Quote the person, so that they recognise their own rule.
    let quote =
        rule.quote.as_ref().filter(|quote| *strength == Strength::Ask && **quote != rule.text);
    let quote = quote.map(String::as_str).or_else(|| quote_to_show(rule));
    let quote = quote.map(|quote| their_words(&clip(quote, room / 2)));
    let quote = quote.unwrap_or_default();
    let text = gist(rule, room.saturating_sub(length(&quote)).max(SHORTEST_RULE));
    format!("- {}\n", without_closing_tags(&inline(&format!("{text}{quote} {tag}"))))
}
