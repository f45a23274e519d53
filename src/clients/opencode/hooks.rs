//! The events that our plugin sends. It passes on what it is told, and takes plain text back.

use std::path::Path;

use super::rows::{Kind, Row};
use super::sessions::find;
use super::{OpenCode, words};
use crate::clients::shared::touched::{files_in, tool_call};
use crate::clients::shared::{
    Event, Evidence, Failure, Fill, HookCall, Hooks, Payload, Reply, Sessions, Start, Stop, ToolUse,
};
use crate::error::Result;

/// Version 2 compacts at about this share of the window, and version 1 a little later.
const PERCENT: u64 = 85;

/// How many of the latest messages are searched for a count of tokens.
const LOOK_BACK: usize = 8;

impl Hooks for OpenCode {
    fn decode(&self, payload: &Payload) -> HookCall {
        let (name, own) = (payload.get("event").string(), payload.get("session").string());
        // A subagent has a session of its own, and only the database says whose it is.
        let found = self.transcript_of(&own, &[]).and_then(|transcript| find(&transcript));
        let session = found.map_or(own.clone(), |(database, session)| database.top_of(&session));
        let subagent = (own != session).then_some(own);
        let (text, window) = (payload.get("prompt").string(), payload.get("window").parse());
        let (cleared, input) = (payload.get("cleared").is_true(), payload.get("input"));
        let event = match (name.as_str(), &subagent) {
            ("start", Some(_)) => Some(Event::SubagentStarted { task: text }),
            ("compacted", _) => Some(Event::Compacted),
            ("before", _) => tool_call(payload.get("tool").name(), input)
                .map(|call| Event::BeforeTool(ToolUse { call, id: None })),
            ("tool", _) => {
                let failure = payload.text("error").and_then(|output| Failure::of(input, output));
                Some(Event::ToolUsed { window, files: files_in(input), failure })
            }
            (_, Some(_)) => None,
            ("start", _) if cleared => Some(Event::Start(Start::Cleared)),
            // The brief is no part of the history, so a session that is resumed needs all of it.
            ("start", _) => Some(Event::Start(Start::New)),
            ("prompt", _) => Some(Event::Prompt { text: words::typed(&text).unwrap_or_default() }),
            ("idle", _) => Some(Event::TurnEnded { reply: String::new(), window }),
            ("compacting", _) => Some(Event::Compacting { trigger: None }),
            ("summarised", _) => Some(Event::Summarised { summary: None, trigger: None }),
            ("end", _) => Some(Event::End { cleared }),
            _ => None,
        };
        HookCall {
            name,
            event,
            transcript: self.transcript_of(&session, &[]),
            session: Some(session).filter(|session| !session.is_empty()),
            subagent,
            folder: payload.path("cwd"),
            ..HookCall::default()
        }
    }

    fn encode(&self, _name: &str, reply: Reply) -> String {
        match reply.stop {
            Some(Stop::Deny(reason) | Stop::Ask(reason)) => reason,
            None => reply.for_agent,
        }
    }

    fn writes_compaction_first(&self) -> bool {
        true
    }

    fn fill(&self, transcript: &Path, _from: u64) -> Result<Option<Fill>> {
        let Some((database, session)) = find(transcript) else { return Ok(None) };
        for id in database.messages(&session)?.iter().rev().take(LOOK_BACK) {
            let Some(row) = Row::load(&database, session.version, id)? else { continue };
            match (row.kind(), row.tokens()) {
                (Kind::Summary { .. }, _) => return Ok(Some(Fill::default())),
                (Kind::Step, Some(tokens)) => return Ok(Some(Fill { tokens, window: None })),
                _ => {}
            }
        }
        Ok(None)
    }

    /// OpenCode runs any model, so no window is assumed where the plugin reports none.
    fn compacts_at(&self, _: Fill, window: Option<u64>, evidence: Evidence) -> u64 {
        let by_window = window.filter(|&window| window > 0).map(|window| window / 100 * PERCENT);
        by_window.or(evidence.compacted_at).unwrap_or(u64::MAX)
    }
}
