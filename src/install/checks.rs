//! Checks each link between a client and this program, and names the mend for a broken one.

use std::path::PathBuf;

use super::is_present;
use super::receipt::{self, Receipt, skill_hash};
use crate::capture::drift::Sample;
use crate::capture::locate;
use crate::clients::shared::skills::SKILLS;
use crate::clients::shared::{Check, Client, Health, Place, Program};
use crate::clients::{ALL, peek};
use crate::error::Result;
use crate::project::homes::abbreviated;
use crate::project::{Config, Project, disk};
use crate::store::Ledger;
use crate::text::counted;

/// What the clients should be connected to.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub program: &'a Program,
    pub project: &'a Project,
    /// None if it cannot be opened.
    pub ledger: Option<&'a Ledger>,
}

pub fn program(program: &Program) -> Check {
    let this = format!("{}, version {}", abbreviated(&program.path), env!("CARGO_PKG_VERSION"));
    let folder = abbreviated(program.path.parent().unwrap_or(&program.path));
    let Some(fault) = program.lookup.fault() else { return Check::ok("program", this) };
    let mend = format!(
        "to call it by name, put {folder} first on PATH; hooks and skills use the full path"
    );
    Check::warning("program", format!("{this}; {fault}"), mend)
}

/// Everything that sets a client up for this project.
pub fn clients(subject: Subject) -> Vec<Check> {
    let mut checks: Vec<Check> = ALL.iter().flat_map(|each| client(*each, subject)).collect();
    if checks.is_empty() {
        checks.push(Check::warning("clients", "none is set up", "run `ledger install`"));
    }
    checks.extend(ALL.iter().filter_map(|client| transcripts(*client, subject.project)));
    checks
}

/// Nothing, while every row of the client's newest transcripts is understood.
fn transcripts(client: &dyn Client, project: &Project) -> Option<Check> {
    const NAMED: usize = 5;
    let sample = Sample::newest(client, project)?;
    let name = format!("{} transcripts", client.about().name);
    let kinds: Vec<_> = sample.unknown.keys().take(NAMED).map(String::as_str).collect();
    let unknown = (!kinds.is_empty()).then(|| {
        let rows = counted(sample.rows as usize, "row");
        format!(
            "{} of the latest {rows} of unknown type: {}",
            sample.unknown_rows(),
            kinds.join(", ")
        )
    });
    let Some(fault) = sample.fault() else {
        return unknown.map(|unknown| Check::ok(name, format!("readable; skipped {unknown}")));
    };
    let version = match sample.version.as_str() {
        "" => "the client".to_owned(),
        version => format!("version {version}"),
    };
    let skipped = unknown.map(|unknown| format!("; skipped {unknown}")).unwrap_or_default();
    Some(Check::warning(
        name,
        format!("{version} seems to have changed its format: {fault}{skipped}"),
        "upgrade ledger, and if this stays, report the version and the types",
    ))
}

/// Whether any client has our skills here, from `install` or from the plugin.
pub fn is_installed(project: &Project) -> bool {
    ALL.iter().flat_map(|client| places(*client, project)).any(|place| {
        SKILLS.iter().any(|skill| place.folder.join(skill.file()).exists())
            || place.client.has_plugin(&place)
    })
}

fn places(client: &'static dyn Client, project: &Project) -> Vec<Place> {
    Place::user(client).into_iter().chain(Place::project(client, &project.root)).collect()
}

fn client(client: &'static dyn Client, subject: Subject) -> Vec<Check> {
    let (places, name) = (places(client, subject.project), client.about().name);
    let inspect = |place| {
        Inspection { place, subject }
            .run()
            .unwrap_or_else(|error| vec![Check::from_error(name, error)])
    };
    let mut checks: Vec<Check> = places.iter().flat_map(inspect).collect();
    if places.iter().any(|place| client.has_plugin(place)) {
        let role =
            if checks.is_empty() { "enabled" } else { "enabled; it gives way to the hooks above" };
        checks.push(Check::ok(format!("{name} plugin"), role));
    }
    if checks.is_empty() && is_present(client) {
        let mend = format!("run `ledger install --client {}`", client.about().id);
        checks.push(Check::warning(name, "not set up", mend));
    }
    checks
}

struct Inspection<'a> {
    place: &'a Place,
    subject: Subject<'a>,
}

impl Inspection<'_> {
    /// Nothing, if we were never installed here.
    fn run(&self) -> Result<Vec<Check>> {
        let (place, program) = (self.place, self.subject.program);
        let hooks = match place.client.check_hooks(place, program)? {
            None if !place.folder.join(receipt::FILE).exists() => return Ok(Vec::new()),
            None => Check::warning(
                place.label("hooks"),
                "none, so nothing is recorded or handed back by itself",
                place.reinstall(),
            ),
            Some(check) if check.status == Health::Ok && self.sessions_went_by_without_hooks() => {
                Check::warning(
                    check.name,
                    "none has run in this project's sessions since the settings last changed",
                    place.client.how_to_wake_hooks(),
                )
            }
            Some(check) => check,
        };
        Ok([hooks, self.skills()?]
            .into_iter()
            .chain(place.client.check_access(place, program)?)
            .collect())
    }

    /// The proof that no setting can give: a hook records the start of each session that it sees.
    fn sessions_went_by_without_hooks(&self) -> bool {
        let Subject { project, ledger: Some(ledger), .. } = self.subject else { return false };
        let client = self.place.client;
        let would_record =
            project.git.is_some() && Config::load(project).is_ok_and(|config| config.capture);
        let Some(home) = client.home().filter(|_| would_record) else { return false };
        let in_both = |name| [self.place.folder.join(name), home.join(name)];
        let names = client.files().iter().map(|file| file.name);
        let settings = names.chain(client.hooks_file().map(|file| file.name)).flat_map(in_both);
        let changed = settings.filter_map(|file| file.metadata().ok()?.modified().ok()).max();
        let was_seen = |path: &PathBuf| {
            let events =
                peek(path).ok().flatten().map(|header| ledger.session_events(&header.session));
            matches!(events, Some(Ok(events)) if !events.is_empty())
        };
        let mut since = locate::of_client(client, project, |_| false);
        since.retain(|path| locate::created(path) > changed);
        !since.is_empty() && !since.iter().any(was_seen)
    }

    fn skills(&self) -> Result<Check> {
        let (name, receipt) = (self.place.label("skills"), Receipt::read(self.place)?);
        let mut names = Vec::new();
        for skill in SKILLS {
            let Some(text) = disk::read_if_present(&self.place.folder.join(skill.file()))? else {
                return Ok(Check::failed(
                    name,
                    format!("{} is missing", self.place.shown(&skill.file())),
                    self.place.reinstall(),
                ));
            };
            let found = skill_hash(&text);
            if found
                == skill_hash(&self.place.client.skill_text(
                    skill,
                    self.place,
                    self.subject.program,
                ))
            {
                names.push(skill.name.to_owned());
            } else if receipt.skills.get(&skill.file()) == Some(&found) {
                return Ok(Check::warning(
                    name,
                    "written for another release or another PATH",
                    self.place.reinstall(),
                ));
            } else {
                names.push(format!("{} (edited)", skill.name));
            }
        }
        Ok(Check::ok(name, names.join(", ")))
    }
}
