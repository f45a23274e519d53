//! What happens at each moment of a session's life, whichever client it runs in.

mod archive;
mod asking;
mod briefing;
mod compaction;
mod consent;
mod cycle;
mod guarding;
mod messages;
mod nudge;
mod recalling;
mod told;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::{App, Guesses};
use crate::brief::{self, Occasion};
use crate::capture::{self, Extent, kept_out, visits};
use crate::clients::shared::{Client, Event, Reply, Start};
use crate::error::{Error, Fault, Result};
use crate::model::{Body, SessionEvent, SessionStep, Time};
use crate::project::{Config, Project};
use crate::workspace::Caller;
use crate::{backup, distill, questions};
use chrono::TimeDelta;
use cycle::Cycle;

/// How long a hook reads a backlog of transcript. Codex gives a session's end one second in all.
const READING: Duration = Duration::from_millis(400);

/// The longer limit for when a brief or a summary needs the whole transcript.
const THOROUGH_READING: Duration = Duration::from_secs(3);

/// `/clear` ends one session and starts the next at once; this allows for a slow machine.
const CLEAR_GAP: TimeDelta = TimeDelta::minutes(2);

/// One event of one session.
pub struct Call {
    project: Project,
    session: String,
    subagent: Option<String>,
    transcript: Option<PathBuf>,
    client: &'static dyn Client,
    config: Config,
    faults: RefCell<Vec<Error>>,
}

impl Call {
    pub fn new(
        project: Project,
        session: String,
        subagent: Option<String>,
        transcript: Option<PathBuf>,
        client: &'static dyn Client,
    ) -> Self {
        let (mut config, faults) = match Config::load(&project) {
            Ok(config) => (config, Vec::new()),
            // Do not capture: the broken setting may be the one that turns capture off.
            Err(error) => (Config { capture: false, ..Config::default() }, vec![error]),
        };
        // It may have been resumed without `LEDGER_OFF`.
        if kept_out::has_session(&session)
            || transcript.as_deref().is_some_and(kept_out::has_transcript)
        {
            (config.capture, config.archive) = (false, false);
        }
        Self { project, session, subagent, transcript, client, config, faults: faults.into() }
    }

    /// `folder` is where the agent is.
    pub fn handle(&self, event: Event, folder: &Path) -> Result<Reply> {
        let silence = |()| Reply::default();
        match event {
            Event::Start(start) => self.start(start).or_else(|error| self.tell_if_shut_out(error)),
            Event::Prompt { text } if self.subagent.is_some() => {
                Ok(self.recalling(|app| self.recall_for(app, &text))?.unwrap_or_default())
            }
            Event::Prompt { text } => self.prompt(&text),
            Event::BeforeTool(call) => self.guard(call, folder),
            Event::ToolUsed { window, files, failure } => {
                self.note_call_ended(failure.is_some());
                let recall = || {
                    self.together([
                        self.recall_at(folder, &files),
                        self.recall_after(failure.as_ref()),
                    ])
                };
                Ok(match self.subagent {
                    Some(_) => recall(),
                    None => self.together([self.make_up(), Ok(recall()), self.nudge(window)]),
                })
            }
            // A subagent's compaction and turns are its own, and leave its session as it is.
            Event::Compacted if self.subagent.is_some() => {
                self.forget_told();
                self.brief_subagent("")
            }
            Event::Compacting { .. } | Event::Summarised { .. } | Event::TurnEnded { .. }
                if self.subagent.is_some() =>
            {
                Ok(Reply::default())
            }
            Event::TurnEnded { reply, window } => self.end_turn(&reply, window).map(silence),
            Event::Compacting { trigger } => Ok(self.before_compaction(trigger.as_deref())),
            Event::NamelessAgentEnded { words } if self.cycle().compacting.is_some() => {
                self.summarised(Some(&words), None).map(silence)
            }
            Event::NamelessAgentEnded { .. } => Ok(Reply::default()),
            Event::Compacted => self.recover().or_else(|error| self.tell_if_shut_out(error)),
            Event::Summarised { summary, trigger } => {
                self.summarised(summary.as_deref(), trigger.as_deref()).map(silence)
            }
            Event::SubagentStarted { task } => self.brief_subagent(&task),
            Event::SubagentEnded { transcript } => {
                self.reading(|app| {
                    Ok(self.capture_file(app, &transcript, Extent::within(READING)))
                })?;
                Ok(Reply::default())
            }
            Event::End { cleared } => self.end(cleared).map(silence),
        }
    }

    /// The steps that failed without stopping the rest.
    pub fn faults(&self) -> Vec<Error> {
        self.faults.take()
    }

    fn start(&self, start: Start) -> Result<Reply> {
        if start != Start::Resumed {
            self.forget_told();
        }
        let reply = self.recording(|app| {
            let since = Time::now() + -CLEAR_GAP;
            let cleared = app.ledger.cleared_sessions(&self.project.worktree(), since)?;
            let follows = cleared.into_iter().next().filter(|_| start == Start::Cleared);
            let step = || self.record_step(app, SessionStep::Start, follows.clone());
            app.tolerate(app.ledger.lightly(step));
            self.capture(app, READING);
            let occasion = match (start, follows) {
                (Start::Resumed, _) => Occasion::Resumed,
                (_, Some(cleared)) => Occasion::Cleared(cleared),
                _ => Occasion::New,
            };
            app.record_merges();
            app.refresh_views();
            app.back_up_if_due();
            app.tolerate(distill::auto::start(app, &self.config));
            let mut reply = self.brief(app, &self.request(occasion))?;
            let notices = [distill::rules::take_notice(app), self.check_guards(app)];
            for notice in notices.into_iter().filter_map(|notice| app.tolerate(notice)?) {
                reply.for_person =
                    format!("{}\n{notice}", reply.for_person).trim_start().to_owned();
            }
            Ok(reply)
        })?;
        let mut reply = self.or_global_rules(reply, start == Start::Resumed)?;
        if !self.config.capture && Config::load(&self.project).is_err() {
            reply.for_person = messages::BROKEN_SETTINGS.to_owned();
        } else if reply.for_person.is_empty() && self.project.foreign_ledger().is_some() {
            reply.for_person = messages::FOREIGN_LEDGER.to_owned();
        }
        Ok(reply)
    }

    fn prompt(&self, text: &str) -> Result<Reply> {
        if !text.is_empty() {
            self.note_persons_message();
        }
        let owed = self.make_up();
        let handed = self.recalling(|app| Ok([tell_answers(app), self.recall_for(app, text)]))?;
        Ok(self.together(
            [owed]
                .into_iter()
                .chain(handed.into_iter().flatten())
                .chain([self.nudge(None), Ok(self.late_request_for_rules(text))]),
        ))
    }

    fn end_turn(&self, reply: &str, window: Option<u64>) -> Result<()> {
        // Clients send no event for a cancelled compaction.
        self.update_cycle(|cycle| {
            *cycle = Cycle { compacting: None, window: window.or(cycle.window), ..cycle.clone() }
        });
        if !self.config.capture {
            return Ok(());
        }
        self.recording(|app| {
            let ledger = &app.ledger;
            let last_row = ledger.last_row()?;
            ledger.lightly(|| match self.capture(app, READING) && !reply.is_empty() {
                true => capture::hold_reply(app, &self.session, reply),
                false => Ok(()),
            })?;
            app.tolerate(ledger.lightly(|| app.note_spot()));
            if ledger.wrote_new_path(&self.session, last_row)? {
                app.refresh_views();
            }
            Ok(())
        })
        .map(drop)
    }

    fn brief_subagent(&self, task: &str) -> Result<Reply> {
        let reply = self.consulting(|app| {
            if app.ledger.is_stored() {
                self.capture(app, READING);
            }
            app.refresh_guesses(Guesses::Session)?;
            let brief = brief::for_subagent(app)?;
            let mut recalled = String::new();
            if self.subagent.is_some() {
                self.note_told(&brief.ids);
                recalled = self.together([self.recall_for(app, task)]).for_agent;
            }
            Ok(Reply { for_agent: brief.text + &recalled, ..Reply::default() })
        })?;
        Ok(reply.unwrap_or_default())
    }

    fn end(&self, cleared: bool) -> Result<()> {
        self.forget_cycle();
        visits::note_again(&self.project, Some(&self.session));
        self.recording(|app| {
            // First, since the client may stop this hook at any moment.
            self.record_step(
                app,
                if cleared { SessionStep::Clear } else { SessionStep::End },
                None,
            )?;
            if let Some(transcript) = &self.transcript {
                self.capture_file(
                    app,
                    transcript,
                    Extent { has_ended: true, ..Extent::within(READING) },
                );
            }
            app.tolerate(distill::auto::start(app, &self.config));
            app.tolerate(self.record_blocks(app));
            app.refresh_views();
            app.refresh_guesses(Guesses::Session)?;
            app.ledger.tidy_search()
        })
        .map(drop)
    }

    fn record_step(&self, app: &App, step: SessionStep, follows: Option<String>) -> Result<bool> {
        let event = SessionEvent {
            session: self.session.clone(),
            step,
            time: Time::now(),
            branch: self.project.work_branch(),
            worktree: self.project.worktree(),
            follows,
            commit: self.project.head(),
        };
        app.transaction(|writer| writer.append(Body::Session(event)))
    }

    /// Returns whether the ledger now has the session's whole transcript. If there is none, the
    /// client was told not to save the session, so we keep none of its words either.
    fn capture(&self, app: &App, allowance: Duration) -> bool {
        match &self.transcript {
            Some(transcript) => self.capture_file(app, transcript, Extent::within(allowance)),
            None => false,
        }
    }

    fn capture_file(&self, app: &App, transcript: &Path, extent: Extent) -> bool {
        self.config.capture && app.capture(transcript, extent)
    }

    /// A ledger that will not open is the one fault that the person must hear of.
    fn tell_if_shut_out(&self, error: Error) -> Result<Reply> {
        if !matches!(error.fault, Fault::Damage | Fault::Newer | Fault::Older) {
            return Err(error);
        }
        let for_person =
            format!("ledger: {}; {}", error.message, error.hint.as_deref().unwrap_or_default());
        self.faults.borrow_mut().push(error);
        Ok(Reply { for_person, ..Reply::default() })
    }

    /// Works on the ledger if there is one.
    fn reading<T>(&self, work: impl FnOnce(&App) -> Result<T>) -> Result<Option<T>> {
        self.with_ledger(false, work)
    }

    /// Like `reading`, but also runs in a project with no ledger, for the person's global rules.
    fn consulting<T>(&self, work: impl FnOnce(&App) -> Result<T>) -> Result<Option<T>> {
        match self.only_global_ledger() {
            Some(_) => self.work_on(self.open(&self.project)?, work),
            None => self.reading(work),
        }
    }

    /// Like `consulting`, but a project with no ledger opens the global one directly. Recall runs
    /// too often to set up an empty ledger each time.
    fn recalling<T>(&self, work: impl FnOnce(&App) -> Result<T>) -> Result<Option<T>> {
        match self.only_global_ledger() {
            Some(global) => self.work_on(self.open(&global)?, work),
            None => self.reading(work),
        }
    }

    /// The global ledger, if there is one and the project has none.
    fn only_global_ledger(&self) -> Option<Project> {
        (!self.project.has_ledger()).then(Project::global)?.ok().filter(Project::has_ledger)
    }

    /// The project's brief, or where it has no ledger, one of the global rules alone.
    fn or_global_rules(&self, brief: Option<Reply>, is_resumed: bool) -> Result<Reply> {
        let request = self.request(if is_resumed { Occasion::Resumed } else { Occasion::New });
        match brief {
            Some(brief) => Ok(brief),
            None => Ok(self.consulting(|app| self.brief(app, &request))?.unwrap_or_default()),
        }
    }

    /// Runs `work` on the ledger, creating one only in a repository. Any other folder may be a
    /// passing visit, so it gets a ledger at its first compaction; the earlier turns are captured
    /// then.
    fn recording<T>(&self, work: impl FnOnce(&App) -> Result<T>) -> Result<Option<T>> {
        visits::note(&self.project, Some(&self.session));
        self.with_ledger(self.config.capture && self.project.git.is_some(), work)
    }

    fn with_ledger<T>(
        &self,
        create: bool,
        work: impl FnOnce(&App) -> Result<T>,
    ) -> Result<Option<T>> {
        if !create && !self.project.has_ledger() {
            return Ok(None);
        }
        let opened = self.open(&self.project);
        let is_behind = match &opened {
            Ok(app) => app.ledger.has_stale_search().unwrap_or(false),
            Err(error) => error.fault == Fault::Older,
        };
        if is_behind {
            self.tolerate(backup::upgrade(&self.project));
        }
        let mut app = opened?;
        app.create_ledger()?;
        self.work_on(app, work)
    }

    fn open(&self, project: &Project) -> Result<App> {
        App::open(project.clone(), Some(self.session.clone()), Caller::Hook)
    }

    fn work_on<T>(&self, app: App, work: impl FnOnce(&App) -> Result<T>) -> Result<Option<T>> {
        let outcome = work(&app);
        self.faults.borrow_mut().extend(app.take_warnings());
        outcome.map(Some)
    }

    /// Merges the replies of independent steps.
    fn together(&self, steps: impl IntoIterator<Item = Result<Reply>>) -> Reply {
        let mut all = Reply::default();
        for reply in steps.into_iter().filter_map(|step| self.tolerate(step)) {
            all.for_agent += &reply.for_agent;
            if !reply.for_person.is_empty() {
                all.for_person = reply.for_person;
            }
        }
        all
    }

    fn tolerate<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.faults.borrow_mut().push(error)).ok()
    }
}

/// Tells the agent what the person answered in the terminal. Takes no lock if there is nothing.
fn tell_answers(app: &App) -> Result<Reply> {
    app.ledger.lightly(|| {
        let due = questions::untold_answers(app)?;
        if !due.is_empty() {
            app.transaction(|writer| questions::mark_told(writer, &due))?;
        }
        Ok(Reply { for_agent: messages::answers(&due), ..Reply::default() })
    })
}
