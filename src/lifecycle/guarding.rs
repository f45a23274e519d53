//! The check before a tool call, and the notice for hooks that are too old to make it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::{Call, Reply};
use crate::app::App;
use crate::clients::shared::{Place, Program, Stop, ToolUse};
use crate::error::{OnPath, Result};
use crate::guard::wording::{self, Verdict};
use crate::guard::{self, Match, counts};
use crate::model::{Id, Strength, ToolCall};
use crate::project::{disk, homes};
use crate::store;

/// Room in a transcript for the longest reply of a model.
const REPLY_BYTES: u64 = 512 << 10;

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
        let outline = call.outline();
        let may_guard = |dir: &Path| store::may_guard(dir, &outline);
        let is_suspect = may_guard(&self.project.ledger_dir)
            || homes::global_ledger().is_some_and(|dir| may_guard(&dir));
        if !self.config.recall || !is_suspect {
            return Ok(Reply::default());
        }
        let matches =
            self.consulting(|app| guard::matches(app, &call, folder))?.unwrap_or_default();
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

    /// Whether the model made this call before it could read that one of the rules had stopped
    /// another, as when one reply writes three files. Only the transcript shows that: it has both
    /// calls, and no refusal between them. Where it does not, the model is taken to have read it.
    fn precedes_refusal(&self, call_id: &str, rules: &[Id]) -> bool {
        let refused = self.refused_calls(rules);
        let transcript = self.transcript.as_deref().filter(|_| !refused.is_empty());
        let Some(tail) = transcript.and_then(|path| tail_of(path).ok()) else { return false };
        let start_of = |id: &str| tail.find(id).and_then(|at| tail[..at].rfind('\n'));
        let Some(own) = start_of(call_id) else { return false };
        refused
            .iter()
            .filter(|id| *id != call_id)
            .filter_map(|id| start_of(id))
            .any(|other| !tail[own.min(other)..own.max(other)].contains(wording::STOPPED))
    }

    /// Tells the person, once, that there are guards which this client's hooks cannot enforce.
    pub(super) fn check_guards(&self, app: &App) -> Result<Option<String>> {
        app.ledger.update_sieve()?;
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

fn tail_of(transcript: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(transcript)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(REPLY_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
