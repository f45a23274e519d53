//! A message of either version, in one shape.

use std::borrow::Cow;

use super::database::{Database, Stored, Version};
use super::words;
use crate::clients::shared::json::Raw;
use crate::error::Result;
use crate::model::Time;

/// What version 1 puts after the body of a skill that the person started, and before their words.
const SKILL_FOLDER: &str = "\n\nBase directory for this skill: ";

pub struct Row {
    stored: Stored,
    /// Version 1 keeps a message's content in rows of their own.
    parts: Vec<String>,
    /// For a summary in version 1, the parts of the message that asked for it.
    request: Vec<String>,
}

pub enum Kind<'a> {
    Prompt,
    /// One request to the model, with the tools that it called.
    Step,
    Summary {
        text: String,
        trigger: &'a str,
        kept_from: &'a str,
    },
    Moved {
        folder: String,
    },
    TurnEnded,
    /// A message from the client or from another agent, which is not recorded.
    Aside,
    Unknown(&'a str),
}

/// A call of a tool.
pub struct Call<'a> {
    pub name: &'a str,
    pub state: Raw<'a>,
}

impl Row {
    pub fn load(database: &Database, version: Version, id: &str) -> Result<Option<Self>> {
        let Some(mut stored) = database.message(version, id)? else { return Ok(None) };
        let (mut parts, mut request) = (Vec::new(), Vec::new());
        if version == Version::One {
            let data = Raw::of(&stored.data);
            parts = database.parts(id)?;
            stored.kind = data.get("role").string();
            if data.get("summary").is_true() {
                request = database.parts(data.get("parentID").name())?;
            }
        }
        Ok(Some(Self { stored, parts, request }))
    }

    pub fn kind(&self) -> Kind<'_> {
        let (data, metadata) = (self.data(), self.data().get("metadata"));
        match self.stored.kind.as_str() {
            "user" if metadata.get("schedule").or(metadata.get("source")).exists() => Kind::Aside,
            "user" => Kind::Prompt,
            "assistant" if !data.get("summary").is_true() => Kind::Step,
            "assistant" if self.has_failed() || !data.get("finish").exists() => Kind::Aside,
            "assistant" => {
                let mut parts = self.request.iter().map(|part| Raw::of(part));
                let request = parts.find(|part| is(*part, "compaction")).unwrap_or_default();
                let trigger = if request.get("auto").is_true() { "auto" } else { "manual" };
                let kept_from = request.get("tail_start_id").name();
                Kind::Summary { text: self.words(), trigger, kept_from }
            }
            "compaction" if data.get("status").name() == "completed" => Kind::Summary {
                text: data.get("summary").string(),
                trigger: data.get("reason").name(),
                kept_from: metadata.get("keepID").name(),
            },
            "location-switched" => {
                Kind::Moved { folder: data.get("location").get("directory").string() }
            }
            "idle" => Kind::TurnEnded,
            "compaction" | "synthetic" | "system" | "skill" | "shell" | "agent-switched"
            | "model-switched" => Kind::Aside,
            kind => Kind::Unknown(kind),
        }
    }

    pub fn is_sound(&self) -> bool {
        self.data().exists()
    }

    /// Rows are filled in while a reply streams, and a prompt's parts come after its row.
    pub fn is_finished(&self) -> bool {
        match self.stored.kind.as_str() {
            "assistant" => self.data().get("time").get("completed").exists(),
            "compaction" => self.data().get("status").name() != "running",
            "user" => self.data().get("text").exists() || !self.words().is_empty(),
            _ => true,
        }
    }

    /// When it was begun. A fork's copy has the same time, but a new id.
    pub fn created(&self) -> Time {
        self.data().get("time").get("created").parse().map_or(self.stored.updated, Time)
    }

    pub fn has_failed(&self) -> bool {
        self.data().get("error").exists()
    }

    /// How full the context was.
    pub fn tokens(&self) -> Option<u64> {
        let tokens = self.data().get("tokens");
        let cache = tokens.get("cache");
        let counts =
            [tokens.get("input"), tokens.get("output"), cache.get("read"), cache.get("write")];
        let total = counts.into_iter().filter_map(Raw::parse).fold(0, u64::saturating_add);
        (total > 0).then_some(total)
    }

    /// Its text, without the parts that are marked as the client's or a plugin's.
    pub fn words(&self) -> String {
        self.texts().join("\n")
    }

    /// What the person typed of a prompt.
    pub fn typed(&self) -> String {
        self.texts().iter().filter_map(|text| words::typed(text)).collect::<Vec<_>>().join("\n")
    }

    fn texts(&self) -> Vec<Cow<'_, str>> {
        let is_said = |part: &Raw| {
            is(*part, "text") && !part.get("synthetic").is_true() && !part.get("ignored").is_true()
        };
        let texts = self.content().into_iter().filter(is_said).chain([self.data()]);
        texts.filter_map(|part| part.get("text").text()).collect()
    }

    /// For a prompt that is the text of a command or skill, what the person typed to get it.
    pub fn command(&self) -> Option<String> {
        let noted = |part: Raw| Some(part.get("metadata").get("typed").text()?.into_owned());
        self.content().into_iter().find_map(noted).or_else(|| skill_command(&self.words()))
    }

    pub fn calls(&self) -> Vec<Call<'_>> {
        let calls = self.content().into_iter().filter(|part| is(*part, "tool"));
        calls
            .map(|part| Call {
                name: part.get("tool").or(part.get("name")).name(),
                state: part.get("state"),
            })
            .collect()
    }

    fn data(&self) -> Raw<'_> {
        Raw::of(&self.stored.data)
    }

    fn content(&self) -> Vec<Raw<'_>> {
        let parts = self.parts.iter().map(|part| Raw::of(part));
        parts.chain(self.data().get("content").list()).collect()
    }
}

fn is(part: Raw, kind: &str) -> bool {
    part.get("type").name() == kind
}

fn skill_command(prompt: &str) -> Option<String> {
    let (_, trailer) = prompt.rsplit_once(SKILL_FOLDER)?;
    let (notes, words) = trailer.split_once("\n\n").unwrap_or((trailer, ""));
    let name = notes.lines().next()?.rsplit(['/', '\\']).next()?;
    Some(format!("/{name} {words}").trim_end().to_owned())
}
