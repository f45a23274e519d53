//! A session is sent only to the provider that it originally used. Hooks note its route while it
//! runs. Before a call, the note is checked against the transcript and today's settings.
//!
//! Notes lie in the person's state folder. An agent, or a downloaded archive, can write to a
//! project's ledger, and must not be able to choose where a conversation and a key are sent.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::model::{Destination, Model};
use crate::clients;
use crate::clients::shared::Client;
use crate::clients::shared::jsonl::Opening;
use crate::clients::shared::one_shot::{OneShot, Route, Seen, Trace};
use crate::error::{Error, OnPath, Result};
use crate::project::{Config, Project, disk, homes};
use crate::workspace::Workspace;

/// One line of a session's file. It gets another whenever something changes.
#[derive(Serialize, Deserialize)]
struct Note {
    client: String,
    /// Where the session was started, and so where its project's settings are.
    folder: PathBuf,
    model: Option<String>,
    route: Route,
}

/// Called by a hook whenever a session talks to its model.
pub fn note(
    project: &Project,
    client: &dyn Client,
    session: &str,
    folder: &Path,
    transcript: Option<&Path>,
    model: Option<String>,
) -> Result<()> {
    let (Some(one_shot), Some(file)) = (client.one_shot(), file_of(session)) else { return Ok(()) };
    if !Config::load(project).is_ok_and(|config| config.capture) {
        return Ok(());
    }
    let route = (one_shot.route(folder, transcript, Seen::InHook))
        .unwrap_or_else(|error| Route { doubt: Some(error.message), ..Route::default() });
    let note =
        Note { client: client.about().id.to_owned(), folder: folder.to_owned(), model, route };
    let line = serde_json::to_string(&note)? + "\n";
    if disk::read_if_present(&file)?.is_some_and(|noted| noted.contains(&line)) {
        return Ok(());
    }
    disk::create_private_dir(file.parent().unwrap_or(&file))?;
    let opened = disk::private_file().append(true).open(&file);
    opened.and_then(|mut opened| opened.write_all(line.as_bytes())).on_path("write", &file)
}

fn file_of(session: &str) -> Option<PathBuf> {
    let name = &blake3::hash(session.as_bytes()).to_hex()[..32];
    Some(homes::user_state()?.join("routes").join(name))
}

/// Why a session is not sent anywhere without asking the person.
pub struct Held {
    /// The reason, and what would mend it.
    pub why: Error,
    /// Where it may go if the person is shown that, and agrees.
    pub if_agreed: Option<Box<Model>>,
}

impl From<Error> for Held {
    fn from(why: Error) -> Self {
        Self { why, if_agreed: None }
    }
}

const NAME_A_PROGRAM: &str = "`distill_command` names a program of your choice to read it";
const AGREE: &str = "`ledger distill` at a terminal shows where it could go, and asks";

/// The person's own command, or else the session's client on the session's route.
pub fn choose(workspace: &Workspace, config: &Config, session: &str) -> Result<Model, Held> {
    if let Some(model) = Model::of_command(&config.distill_command) {
        return Ok(model);
    }
    let (notes, mut transcripts) = (notes(session)?, workspace.ledger.transcripts_of(session)?);
    let client = transcripts.iter().find_map(|path| writer_of(path));
    let Some((client, one_shot)) = client.and_then(|client| Some((client, client.one_shot()?)))
    else {
        return Err(Error::failed("the client cannot serve as the model")
            .hint(NAME_A_PROGRAM)
            .into());
    };
    transcripts.retain(|path| path.is_file());
    let trace = Trace::of(one_shot, &transcripts)?;
    let past = Past { client, one_shot, root: &workspace.project.root, transcripts, trace };
    match &notes[..] {
        [] => past.without_notes(),
        [first, ..] => past.by_notes(first, &notes),
    }
}

fn notes(session: &str) -> Result<Vec<Note>> {
    let text = file_of(session).map(|file| disk::read_if_present(&file)).transpose()?.flatten();
    let notes = text.iter().flat_map(|text| text.lines()).map(serde_json::from_str);
    (notes.collect::<Result<_, _>>())
        .map_err(|_| Error::failed("the note of the route is damaged").hint(NAME_A_PROGRAM))
}

/// Clients delete old transcripts. The path is then the only sign of which client wrote one.
fn writer_of(transcript: &Path) -> Option<&'static dyn Client> {
    if let Ok(Opening::Known(client)) = clients::identify(transcript) {
        return Some(client);
    }
    clients::ALL.iter().copied().find(|client| keeps(*client, transcript))
}

fn keeps(client: &dyn Client, transcript: &Path) -> bool {
    let is_above = |home: PathBuf| {
        transcript.starts_with(&home)
            || dunce::canonicalize(home).is_ok_and(|home| transcript.starts_with(home))
    };
    client.home().is_some_and(is_above)
}

/// What else is known of a session, besides its route notes.
struct Past<'a> {
    client: &'static dyn Client,
    one_shot: &'static dyn OneShot,
    root: &'a Path,
    /// Those that still exist.
    transcripts: Vec<PathBuf>,
    trace: Trace,
}

impl Past<'_> {
    fn by_notes(&self, first: &Note, notes: &[Note]) -> Result<Model, Held> {
        let has_moved = |note: &Note| {
            note.client != self.client.about().id || note.route.endpoint != first.route.endpoint
        };
        let doubt = (notes.iter().find_map(|note| note.route.doubt.clone())).or_else(|| {
            notes.iter().any(has_moved).then(|| "more than one endpoint was used".into())
        });
        if let Some(doubt) = doubt {
            return Err(Error::failed(doubt).hint(NAME_A_PROGRAM).into());
        }
        let own_model = notes.iter().rev().find_map(|note| note.model.clone());
        let why = if notes.iter().any(|note| note.route != first.route) {
            Error::failed("the account or its settings changed during the session")
        } else if let Some(contradiction) = self.one_shot.contradiction(&first.route, &self.trace) {
            return Err(Error::failed(contradiction).hint(NAME_A_PROGRAM).into());
        } else {
            match self.model(first.route.clone(), &first.folder, own_model.clone()) {
                Ok(model) => return Ok(model),
                Err(why) => why,
            }
        };
        // Keys are replaced and accounts closed, so today's sign-in is offered, at the same endpoint.
        let today = self.today().ok().filter(|route| route.endpoint == first.route.endpoint);
        Err(offering(why, today.and_then(|route| self.model(route, self.root, own_model).ok())))
    }

    /// A session that no hook saw, as one from before the install, goes unasked only to the
    /// client's vendor, and only if nothing points elsewhere.
    fn without_notes(&self) -> Result<Model, Held> {
        let route = self.today()?;
        let sign = if self.transcripts.is_empty() {
            Some("the transcript is gone".to_owned())
        } else if !self.transcripts.iter().all(|path| keeps(self.client, path)) {
            Some("the transcript is not in this account's folder".to_owned())
        } else {
            (self.one_shot.contradiction(&route, &self.trace)).or(route.doubt.clone()).or(route
                .endpoint
                .as_ref()
                .map(|endpoint| format!("the settings point to {endpoint}")))
        };
        let model = self.model(route, self.root, None);
        let Some(sign) = sign else { return Ok(model?) };
        Err(offering(
            Error::failed(format!("no hook saw where the requests went, and {sign}")),
            model.ok(),
        ))
    }

    fn today(&self) -> Result<Route> {
        self.one_shot.route(
            self.root,
            self.transcripts.first().map(PathBuf::as_path),
            Seen::Afterwards,
        )
    }

    /// Fails if the route cannot be taken from here.
    fn model(&self, route: Route, folder: &Path, own: Option<String>) -> Result<Model> {
        let model = match route.endpoint {
            None => Some(self.one_shot.vendor().small_model.to_owned()),
            Some(_) => own.or(self.trace.last_model.clone()),
        };
        let destination =
            Destination { client: self.one_shot, route, folder: folder.to_owned(), model };
        Model::of_client(self.client.about().command, destination)
    }
}

fn offering(why: Error, model: Option<Model>) -> Held {
    let mend = match (&why.hint, &model) {
        (Some(mend), Some(_)) => format!("{mend}, or at a terminal agree to today's sign-in"),
        (Some(mend), None) => mend.clone(),
        (None, Some(_)) => AGREE.to_owned(),
        (None, None) => NAME_A_PROGRAM.to_owned(),
    };
    Held { why: why.hint(mend), if_agreed: model.map(Box::new) }
}
