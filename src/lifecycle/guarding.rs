//! The check before a tool call, and the notice for hooks that are too old to make it.

use std::path::Path;

use super::{Call, Reply};
use crate::app::App;
use crate::clients::shared::{Place, Program, Stop, ToolUse};
use crate::error::{OnPath, Result};
use crate::guard::wording::{self, Verdict};
use crate::guard::{self, Match, Suspects, counts};
use crate::model::{Id, Strength, ToolCall};
use crate::project::disk;

impl Call {
    pub(super) fn guard(&self, ToolUse { call, id }: ToolUse, folder: &Path) -> Result<Reply> {
        let call = match call {
            ToolCall::Edit(names) => {
                ToolCall::Edit(names.iter().map(|name| self.stored_path(folder, name)).collect())
            }
            ToolCall::Shell(line) if line.len() > guard::shell::MOST_BYTES => {
                return Ok(Reply::default());
            }
            shell => shell,
        };
        let suspects = self.config.recall.then(|| Suspects::of(&self.project, &call, folder));
        let Some(suspects) = suspects.filter(|suspects| !suspects.is_empty()) else {
            return Ok(Reply::default());
        };
        let find = |app: &App| app.ledger.lightly(|| app.ledger.snapshot(|| suspects.matches(app)));
        let matches = self.recalling(find)?.unwrap_or_default();
        let Some(verdict) = self.verdict(&matches, id.as_deref())? else {
            return Ok(Reply::default());
        };
        for Match { dir, rule, pattern, .. } in &matches {
            self.tolerate(counts::note_stop(dir, rule.id, pattern));
        }
        let reason = wording::reason(&matches, verdict);
        Ok(Reply {
            for_person: wording::notice(&matches, verdict),
            stop: Some(if verdict == Verdict::Ask {
                Stop::Ask(reason)
            } else {
                Stop::Deny(reason)
            }),
            ..Reply::default()
        })
    }

    /// If a refusal cannot be noted, it would repeat for ever. So that error lets the call run.
    fn verdict(&self, matches: &[Match], call_id: Option<&str>) -> Result<Option<Verdict>> {
        let rules = |strength| {
            let strong = matches.iter().filter(move |found| found.strength == strength);
            strong.map(|found| found.rule.id)
        };
        let told = self.told();
        let keys = rules(Strength::Before).map(|rule| Id::of("stop", &rule));
        let (told, untold): (Vec<_>, Vec<_>) = keys.partition(|key| told.contains(key));
        if !untold.is_empty() {
            self.tolerate(call_id.map_or(Ok(()), |id| self.note_refused(&untold, id)));
            self.append_told(&untold)?;
        }
        let is_first =
            !untold.is_empty() || call_id.is_some_and(|id| self.precedes_refusal(id, &told));
        let asks: Vec<_> = rules(Strength::Ask).collect();
        let can_ask = self.client.can_ask(&self.session);
        Ok(if !asks.is_empty() && !can_ask && !self.take_consent(&asks, !is_first)? {
            Some(Verdict::AskFirst { is_subagent: self.subagent.is_some() })
        } else if is_first {
            // Warn the agent first: it may correct itself, and then the person need not be asked.
            Some(Verdict::Once)
        } else {
            (!asks.is_empty() && can_ask).then_some(Verdict::Ask)
        })
    }

    /// Whether the reply that made this call also made one that these rules refused, as when a reply
    /// writes three files. The model has then not read the refusal yet. Where the transcript does
    /// not show that, it is taken to have read it.
    fn precedes_refusal(&self, call_id: &str, rules: &[Id]) -> bool {
        let mut refused = self.unread_refusals(rules);
        refused.retain(|id| id != call_id);
        let Some(transcript) = self.transcript.as_deref().filter(|_| !refused.is_empty()) else {
            return false;
        };
        let reply_with = |id| self.client.reply_with_call(transcript, self.subagent.as_deref(), id);
        let own = reply_with(call_id);
        let precedes = own.is_some() && refused.iter().any(|id| reply_with(id) == own);
        if !precedes {
            // Later calls then need not wait for the transcript.
            self.tolerate(self.note_refusals_read(rules));
        }
        precedes
    }

    /// Tells the person, once, that there are guards which this client's hooks cannot enforce.
    pub(super) fn check_guards(&self, app: &App) -> Result<Option<String>> {
        app.ledger.update_sieve()?;
        app.tolerate(app.global().map_or(Ok(()), |global| global.ledger.update_sieve()));
        let about = self.client.about();
        let said = self.project.ledger_dir.join(format!("guards-inactive-{}", about.id));
        let mut guarded = app.ledger.guarded_rules()?;
        guarded.extend(
            app.global().and_then(|global| global.ledger.guarded_rules().ok()).unwrap_or_default(),
        );
        let has_guards = guarded.iter().any(|rule| !rule.status.has_ended());
        if !has_guards || !self.config.recall || said.exists() {
            return Ok(None);
        }
        let program = Program::current()?;
        let places = [Place::user(self.client), Place::project(self.client, &self.project.root)];
        let installed = places.iter().flatten().filter(|place| {
            self.client.runs_hook(place, "SessionStart", &program) || self.client.has_plugin(place)
        });
        let mends: Option<Vec<_>> =
            installed.map(|place| self.client.how_to_start_guards(place, &program)).collect();
        let Some(mend) = mends.and_then(|mends| mends.into_iter().next()) else {
            return Ok(None);
        };
        disk::private_file().open(&said).on_path("write", &said)?;
        Ok(Some(format!("ledger: guards are not active in {}; {mend}", about.name)))
    }
}
