//! Decides which guesses a report calls lost. A brief can afford to hand back too much, but nobody
//! rereads a report with many false alarms.

use std::collections::HashMap;

use super::report::{Audit, Unit, UnitKind};
use crate::detect::{Statement, Summary, Verdict};
use crate::model::{Ask, Confidence, Form, Thread, Time};

/// A summary with less of a sentence's terms than this has not put it in other words.
const NO_TRACE: f64 = 0.2;

/// By line, the person's answers to the client's menus.
type Picks<'a> = HashMap<Option<u64>, &'a [Ask]>;

/// Drops the guesses that are no instruction, and calls `unknown` those whose loss is doubtful.
pub fn restrain(audits: &mut [Audit], thread: &Thread) {
    let choices = thread.messages.iter().filter(|message| message.form == Form::Choice);
    let picks = choices.map(|choice| (choice.line, &choice.asks[..])).collect();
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
        let asks = picks.get(&unit.line).copied().unwrap_or_default();
        is_weak(unit) && asks.iter().any(|ask| ask.is_pick(&unit.text))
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
