//! Which guesses a report calls lost. A brief can afford to hand back too much, but a report with
//! many false alarms is not read again.

use std::collections::HashMap;

use super::report::{Audit, Unit, UnitKind};
use crate::detect::{Statement, Summary, Verdict};
use crate::model::{Confidence, Form, Thread, Time};

/// A summary with less of a sentence's terms than this has not put it in other words.
const NO_TRACE: f64 = 0.2;

/// By line, the options that the person picked from a menu, rather than typed.
type Picks<'a> = HashMap<Option<u64>, Vec<&'a str>>;

/// Drops the guesses that are no instruction, and calls `unknown` those whose loss is doubtful.
pub fn restrain(audits: &mut [Audit], thread: &Thread) {
    let picks = menu_picks(thread);
    let pairs = thread.compactions.windows(2);
    let previous: HashMap<_, _> = pairs.map(|pair| (pair[1].id, pair[0].at)).collect();
    for audit in audits {
        let previous = previous.get(&audit.id).copied();
        restrain_one(audit, &picks, previous);
    }
}

/// `previous` is the time of the compaction before.
fn restrain_one(audit: &mut Audit, picks: &Picks, previous: Option<Time>) {
    let is_pick = |unit: &Unit| {
        let picked = picks.get(&unit.line).map_or(&[][..], Vec::as_slice);
        is_weak(unit)
            && picked.iter().any(|option| option.contains(&unit.text) || unit.text.contains(option))
    };
    audit.units.retain(|unit| !unit.is_remark() && !is_pick(unit));

    let Some(summary) = audit.summary.as_deref().map(Summary::new) else { return };
    let is_guessed = |unit: &&mut Unit| unit.guess.is_some() && !unit.is_certain();
    for unit in audit.units.iter_mut().filter(is_guessed).filter(|unit| unit.verdict.is_loss()) {
        let statement = || Statement::new(&unit.text);
        let is_sure = match unit.verdict {
            // One that was talked over may not have been open any more.
            _ if unit.kind == UnitKind::Question => unit.guess != Some(Confidence::Doubtful),
            // What it introduces is not in the sentence, so the sentence cannot show its loss.
            _ if unit.text.ends_with([':', '：']) => false,
            Verdict::Partial if statement().is_rambling() => false,
            Verdict::Partial => !is_weak(unit) || summary.alters(&statement()),
            // The first summary after an instruction nearly always keeps it, if only in other words.
            _ => {
                !is_weak(unit)
                    || previous > Some(unit.at)
                    || summary.overlap(&statement()) < NO_TRACE
            }
        };
        if !is_sure {
            (unit.verdict, unit.evidence) = (Verdict::Unknown, None);
        }
    }
}

fn is_weak(unit: &Unit) -> bool {
    unit.kind == UnitKind::Instruction && unit.guess == Some(Confidence::Doubtful)
}

fn menu_picks(thread: &Thread) -> Picks<'_> {
    let choices = thread.messages.iter().filter(|message| message.form == Form::Choice);
    let picks = choices.map(|choice| {
        let picked = choice.asks.iter().flat_map(|ask| {
            let is_picked = |option: &&String| {
                ask.answer == **option || ask.answer.split(", ").any(|part| part == *option)
            };
            ask.options.iter().filter(is_picked).map(String::as_str)
        });
        (choice.line, picked.collect())
    });
    picks.collect()
}
