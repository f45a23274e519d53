//! Recall at a prompt, a subagent's task and a file.

use std::collections::HashSet;
use std::path::Path;

use super::{Call, Reply};
use crate::app::App;
use crate::clients::shared::Failure;
use crate::error::Result;
use crate::instructions::AlreadyRead;
use crate::model::Id;
use crate::recall::{self, Context, Recalled};

impl Call {
    pub(super) fn recall_for(&self, app: &App, request: &str) -> Result<Reply> {
        // The client and other agents also send prompts, each in a tag of its own.
        let is_wrapped = request.starts_with('<') && request.trim_end().ends_with('>');
        if !self.config.recall || request.is_empty() || is_wrapped {
            return Ok(Reply::default());
        }
        let told = self.told();
        let context = self.context(&told);
        Ok(self.hand_over(app.ledger.snapshot(|| recall::at_prompt(app, &context, request))?))
    }

    /// Most tool calls name no new file, and open no ledger.
    pub(super) fn recall_at(&self, folder: &Path, files: &[String]) -> Result<Reply> {
        if !self.config.recall || files.is_empty() {
            return Ok(Reply::default());
        }
        let told = self.seen();
        let mut paths: Vec<_> = files.iter().map(|name| self.stored_path(folder, name)).collect();
        paths.retain(|path| !told.contains(&recall::path_key(path)));
        if paths.is_empty() {
            return Ok(Reply::default());
        }
        let context = self.context(&told);
        let recalled = self.recalling(|app| recall::at_files(app, &context, &paths))?;
        Ok(self.hand_over(recalled.unwrap_or_default()))
    }

    pub(super) fn recall_after(&self, failure: Option<&Failure>) -> Result<Reply> {
        let Some(failure) = failure.filter(|_| self.config.recall) else {
            return Ok(Reply::default());
        };
        let told = self.told();
        let context = self.context(&told);
        let recall = |app: &App| app.ledger.snapshot(|| recall::at_failure(app, &context, failure));
        Ok(self.hand_over(self.reading(recall)?.unwrap_or_default()))
    }

    /// A path that the agent gave in `folder`, as the ledger stores it.
    pub(super) fn stored_path(&self, folder: &Path, name: &str) -> String {
        let file = folder.join(name);
        let file = dunce::canonicalize(&file).unwrap_or(file);
        self.project.relative(&file.to_string_lossy())
    }

    fn hand_over(&self, recalled: Recalled) -> Reply {
        match self.note_told(&recalled.told) {
            true => Reply { for_agent: recalled.text, for_person: recalled.notice, stop: None },
            false => Reply::default(),
        }
    }

    /// A subagent has not seen what its session said.
    fn context<'a>(&'a self, told: &'a HashSet<Id>) -> Context<'a> {
        let session = self.subagent.is_none().then_some(self.session.as_str());
        let already_read = session.map(|_| AlreadyRead::by(self.client, &self.project));
        Context { told, session, already_read }
    }
}
