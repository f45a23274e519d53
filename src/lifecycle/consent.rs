//! `ask` in a client that cannot ask: the call is refused until the person's next message.
//!
//! Nothing here reads that message. The agent judges the answer; a guard only makes it ask.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Call;
use crate::error::{Error, OnPath, Result};
use crate::model::Id;
use crate::project::disk;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Consent {
    /// A call was refused, and the person has not spoken since.
    Awaited,
    /// Good for one call, until their next message.
    Given,
    /// That call is under way. If it fails, as in a sandbox, it may be tried again.
    InUse,
}

type Consents = BTreeMap<Id, Consent>;

impl Call {
    /// Whether the person has replied since each rule refused a call. `will_run` uses that consent
    /// up.
    pub(super) fn take_consent(&self, rules: &[Id], will_run: bool) -> Result<bool> {
        let mut consents = self.consents();
        let is_given = rules.iter().all(|rule| consents.get(rule) == Some(&Consent::Given));
        if !is_given || will_run {
            let next = if is_given { Consent::InUse } else { Consent::Awaited };
            consents.extend(rules.iter().map(|rule| (*rule, next)));
            self.keep_consents(&consents)?;
        }
        Ok(is_given)
    }

    pub(super) fn note_persons_message(&self) {
        self.change_consents(|consent| (consent == Consent::Awaited).then_some(Consent::Given));
    }

    pub(super) fn note_call_ended(&self, has_failed: bool) {
        self.change_consents(|consent| match consent {
            Consent::InUse => has_failed.then_some(Consent::Given),
            other => Some(other),
        });
    }

    fn change_consents(&self, change: impl Fn(Consent) -> Option<Consent>) {
        let before = self.consents();
        let after = before.iter().filter_map(|(rule, consent)| Some((*rule, change(*consent)?)));
        let after = Consents::from_iter(after);
        if after != before {
            self.tolerate(self.keep_consents(&after));
        }
    }

    fn consents(&self) -> Consents {
        let stored = self.consent_file().and_then(|file| fs::read(file).ok());
        stored.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    fn keep_consents(&self, consents: &Consents) -> Result<()> {
        let file = self.consent_file().ok_or_else(|| Error::failed("there is no home folder"))?;
        file.parent().map(disk::create_private_dir).transpose()?;
        fs::write(&file, serde_json::to_vec(consents)?).on_path("write", &file)
    }

    /// A session shares it with its subagents, and keeps it through a compaction.
    fn consent_file(&self) -> Option<PathBuf> {
        Some(self.cycle_file()?.with_extension("consent"))
    }
}
