//! The short things that hooks tell an agent besides the brief.
//!
//! They report rather than command: clients have flagged orders from a hook as prompt injection.

use crate::items::wording::answer_with_options;
use crate::model::Item;
use crate::sweep::receipt::Receipt;
use crate::text::{clip, without_closing_tags};

pub const NUDGE: &str = "ledger: the context is about 80% of the way to compaction, with work that no \
sweep has saved. The next natural pause is a good time for the save-before-compact skill.";

pub const NUDGE_NOTICE: &str =
    "ledger: compaction is near; /save-before-compact saves what matters";

pub const BROKEN_SETTINGS: &str =
    "ledger: nothing is being recorded, as a settings file has a fault; `ledger doctor` names it";

pub const FOREIGN_LEDGER: &str = "ledger: the .ledger folder here came from elsewhere, and is not used; `ledger doctor` says how to adopt it";

pub const SWEEP_CUT_SHORT: &str = "A sweep was cut short before it was recorded. Please finish it with the save-before-compact skill.";

pub const RECOVERY_SWEEP: &str = "The person's settings ask for a sweep after each automatic \
compaction. Please run the save-before-compact skill.";

pub fn receipt_eaten(receipt: &Receipt) -> String {
    format!(
        "A sweep was recorded just before the compaction, and the person has not had its receipt: {}. \
         `ledger sweep receipt` prints it whole.",
        receipt.summary()
    )
}

/// What the person answered in the terminal; nothing if they did not.
pub fn answers(questions: &[Item]) -> String {
    let line = |question: &Item| {
        let answer = question.answer.as_deref().unwrap_or_default();
        format!(
            "- {} Answer: {}\n",
            clip(&question.text, 200),
            clip(&answer_with_options(question, answer), 500)
        )
    };
    let text: String = questions.iter().map(line).collect();
    if text.is_empty() {
        text
    } else {
        format!(
            "ledger: the person has answered outside this chat:\n{}",
            without_closing_tags(&text)
        )
    }
}
