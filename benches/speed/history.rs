//! A project's past, as an export for `ledger import`.
//!
//! What is captured has the mix of real sessions: for each 18 prompts, 16 replies, 36 writes to 10
//! files, and 0.9 compactions. Every other session is taken to end with a sweep of twelve items.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};
use session_ledger::export::jsonl;
use session_ledger::model::{Body, Envelope, Fact, Id, Time};

use crate::Result;
use crate::dice::{Dice, Spread};
use crate::transcript::timestamp;

pub const FACTS_IN_A_YEAR: usize = 100_000;

const TURNS: Spread = Spread { median: 12.5, sigma: 0.9 };
const SWEPT_ITEMS: usize = 12;

/// A branch lasts for this many sessions, and a third of all work is on the trunk.
const SESSIONS_ON_A_BRANCH: usize = 12;

struct History {
    dice: Dice,
    export: BufWriter<File>,
    facts: usize,
    /// Facts are evenly spaced, at the pace of a busy year, and end yesterday.
    clock: DateTime<Utc>,
    step: TimeDelta,
    session: String,
    branch: String,
    reply: String,
}

/// Whole sessions, up to that many facts.
pub fn sessions(path: &Path, facts: usize) -> Result<()> {
    let mut history = History::new(path, facts)?;
    let mut number = 0;
    while history.facts < facts {
        history.begin_session(number);
        history.session(number)?;
        number += 1;
    }
    Ok(history.export.flush()?)
}

/// Nothing but decisions, all of which `sync` shares.
pub fn decisions(path: &Path, facts: usize) -> Result<()> {
    let mut history = History::new(path, facts)?;
    for number in 0..facts / 2 {
        if number % SWEPT_ITEMS == 0 {
            history.begin_session(number / SWEPT_ITEMS);
        }
        history.item(0)?;
    }
    Ok(history.export.flush()?)
}

impl History {
    fn new(path: &Path, facts: usize) -> Result<Self> {
        let step = TimeDelta::days(365) / FACTS_IN_A_YEAR as i32;
        Ok(Self {
            dice: Dice::new(1),
            export: BufWriter::new(File::create(path)?),
            facts: 0,
            clock: Utc::now() - TimeDelta::days(1) - step * facts as i32,
            step,
            session: String::new(),
            branch: String::new(),
            reply: String::new(),
        })
    }

    fn begin_session(&mut self, number: usize) {
        self.session = self.dice.uuid();
        self.branch = match number % 3 {
            0 => "main".to_owned(),
            _ => format!("feature/topic-{}", number / SESSIONS_ON_A_BRANCH),
        };
    }

    fn session(&mut self, number: usize) -> Result<()> {
        self.step("start")?;
        let turns = self.dice.size(TURNS);
        let paths: Vec<_> = (0..=turns / 2).map(|_| self.dice.path()).collect();
        for turn in 0..turns {
            self.turn(1 + turn * 45, &paths)?;
        }
        if number.is_multiple_of(2) {
            self.sweep(number / 2, &paths)?;
        }
        self.step("end")
    }

    fn step(&mut self, step: &str) -> Result<()> {
        let time = timestamp(self.clock);
        let body =
            json!({ "session": self.session, "step": step, "time": time, "branch": self.branch });
        self.fact("session", body).map(drop)
    }

    fn turn(&mut self, line: usize, paths: &[String]) -> Result<()> {
        let prompt = self.dice.prompt(&self.reply);
        self.message("prompt", prompt, line)?;
        for write in 0..self.dice.below(5) {
            let (key, path) = (self.dice.api_id("toolu"), self.dice.pick(paths));
            self.captured("write", key, json!({ "path": path, "line": line + 1 + write }))?;
        }
        if self.dice.chance(0.88) {
            self.reply = self.dice.reply();
            self.message("reply", self.reply.clone(), line + 40)?;
        }
        if self.dice.chance(0.048) {
            // Codex keeps its summaries encrypted, which was a quarter of those measured.
            let mut body =
                json!({ "trigger": "auto", "tokens_before": 167_000, "line": line + 42 });
            if self.dice.chance(0.75) {
                body["summary"] = self.dice.summary().into();
            }
            let key = self.dice.uuid();
            self.captured("compaction", key, body)?;
        }
        Ok(())
    }

    fn message(&mut self, role: &str, text: String, line: usize) -> Result<()> {
        let body = json!({
            "role": role, "form": "plain", "text": text, "line": line, "branch": self.branch,
            "tokens": 90_000,
        });
        let key = self.dice.uuid();
        self.captured("message", key, body)
    }

    fn captured(&mut self, type_name: &str, key: String, mut body: Value) -> Result<()> {
        (body["key"], body["session"]) = (key.into(), self.session.as_str().into());
        self.fact(type_name, body).map(drop)
    }

    fn sweep(&mut self, number: usize, paths: &[String]) -> Result<()> {
        let first = number * SWEPT_ITEMS;
        let saved: Vec<_> =
            (first..first + SWEPT_ITEMS).map(|item| self.item(item)).collect::<Result<_>>()?;
        let body = json!({
            "session": self.session, "branch": self.branch, "author": "Bench", "counter": number + 1,
            "handoff": self.dice.handoff(paths), "outcome": { "saved": saved },
        });
        self.fact("sweep", body).map(drop)
    }

    /// An item, its sighting, and for most that can be finished the mark that says so.
    fn item(&mut self, number: usize) -> Result<String> {
        let mut sighting = self.dice.item(number);
        let fields = sighting.as_object_mut().ok_or("an item is an object")?;
        let (kind, text) = (fields.remove("kind"), fields.remove("text"));
        let mut item = json!({ "kind": kind, "text": text });
        let ending = match item["kind"].as_str() {
            Some("task" | "untried") => Some("done"),
            Some("question") => Some("answered"),
            _ => None,
        };
        if ending == Some("answered") {
            item["session"] = self.session.as_str().into();
        }

        let id = self.fact("item", item)?.hex();

        let by = *self.dice.pick(&["agent", "person"]);
        let origin = [("session", &*self.session), ("branch", &self.branch), ("author", "Bench")];
        for (field, value) in
            origin.into_iter().chain([("item", &*id), ("by", by), ("via", "sweep")])
        {
            sighting[field] = value.into();
        }
        self.fact("sighting", sighting)?;
        if let Some(status) = ending.filter(|_| self.dice.chance(0.8)) {
            let mark = json!({ "item": id, "status": status, "counter": 1 });
            self.fact("mark", mark)?;
        }
        Ok(id)
    }

    fn fact(&mut self, type_name: &str, body: Value) -> Result<Id> {
        let fact = Fact::new(Body::parse(type_name, body)?, Time(self.clock.timestamp_millis()));
        self.export.write_all(jsonl::line(&Envelope::of(&fact)?)?.as_bytes())?;
        self.clock += self.step;
        self.facts += 1;
        Ok(fact.id)
    }
}
