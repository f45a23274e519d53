//! Checks the ledger, and rebuilds a damaged one from all that is left of it.

use std::fmt::{self, Display};
use std::fs;
use std::path::PathBuf;

use crate::app::{App, Fresh};
use crate::error::{Error, Fault, OnPath, Result};
use crate::model::Envelope;
use crate::project::{DATABASE, Project, disk, homes};
use crate::store::{Copies, Ledger, Source};
use crate::text::counted;
use crate::workspace::Caller;

/// Where the damaged file went, and how many facts came from where.
#[derive(Debug, Default)]
pub struct Repaired {
    set_aside: Option<PathBuf>,
    from_backups: u64,
    from_damaged: u64,
    from_transcripts: u64,
    /// The steps that the repair had to do without.
    warnings: Vec<String>,
}

/// What is wrong with the project's ledger; nothing if it is sound, or if there is none.
pub fn verify(project: &Project) -> Result<Vec<String>> {
    let ledger = Ledger::open(&project.ledger_dir, Caller::Command.lock_timeout());
    match ledger.and_then(|ledger| ledger.map_or(Ok(Vec::new()), |ledger| ledger.verify())) {
        Err(error) if error.fault == Fault::Damage => Ok(vec![error.message]),
        faults => faults,
    }
}

/// Does nothing to a sound ledger. From the moment that a damaged one is set aside until the new
/// one is whole, every other command reports damage, so an interrupted repair is just run again.
pub fn repair(project: &Project) -> Result<Option<Repaired>> {
    if verify(project)?.is_empty() {
        return Ok(None);
    }
    let copies = Copies(&project.ledger_dir);
    let lock = copies.lock(Caller::Command.lock_timeout())?;
    let mut repaired = Repaired { set_aside: copies.set_aside()?, ..Repaired::default() };
    let workshop = copies.workshop();
    disk::remove_dir(&workshop)?;
    disk::create_private_dir(&workshop)?;
    rebuild(&copies, &mut repaired)?;
    let database = project.ledger_dir.join(DATABASE);
    fs::rename(workshop.join(DATABASE), &database).on_path("write", &database)?;
    disk::remove_dir(&workshop)?;
    drop(lock);

    let app = App::open(project.clone(), None, Caller::Command)?;
    let before = app.before()?;
    app.tolerate(app.catch_up(Fresh::EVERYTHING, &[]));
    repaired.from_transcripts = app.ledger.appended();
    app.publish(before);
    repaired.warnings = app.take_warnings().into_iter().map(|warning| warning.message).collect();
    Ok(Some(repaired))
}

fn rebuild(copies: &Copies, repaired: &mut Repaired) -> Result<()> {
    let workshop = copies.workshop();
    let ledger = Ledger::create(&workshop, Caller::Command.lock_timeout())?;
    let backups: Vec<_> =
        copies.backups().iter().filter_map(|file| Source::backup(file).ok()).collect();
    let damaged = copies.damaged().into_iter().enumerate();
    let damaged = damaged
        .map(|(number, file)| Source::damaged(&file, &workshop.join(format!("{number}.db"))));
    let damaged = damaged.collect::<Result<Vec<_>>>()?;

    let recover = |sources: &[Source], wanted: fn(&Envelope) -> bool| {
        let before = ledger.appended();
        for source in sources {
            source.each_fact(|envelope| {
                if wanted(&envelope) { keep(&ledger, &envelope).map(|_| true) } else { Ok(true) }
            })?;
        }
        Ok::<_, Error>(ledger.appended() - before)
    };
    ledger.in_bulk(|| {
        // Tombstones come first, to bar whatever an older copy still holds. Backups come before
        // damaged files, since a hash would not show a changed byte in a message's text.
        for wanted in
            [(|envelope| envelope.type_name == "tombstone") as fn(&Envelope) -> bool, |_| true]
        {
            repaired.from_backups += recover(&backups, wanted)?;
            repaired.from_damaged += recover(&damaged, wanted)?;
        }
        backups.iter().chain(&damaged).try_for_each(|source| source.copy_generated(&ledger))
    })?;
    ledger.checkpoint()
}

/// Appends a fact unless it fails its hash.
fn keep(ledger: &Ledger, envelope: &Envelope) -> Result<bool> {
    match envelope.open() {
        Ok(Some(fact)) => ledger.append_as(&fact, || envelope.body.get().to_owned()),
        Ok(None) => ledger.carry(envelope),
        Err(_) => Ok(false),
    }
}

impl Display for Repaired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "rebuilt with {} from backups, {} more from the damaged file and {} from transcripts",
            counted(self.from_backups as usize, "fact"),
            self.from_damaged,
            self.from_transcripts
        )?;
        if let Some(dir) = &self.set_aside {
            write!(f, "\nthe damaged file is kept in {}", homes::abbreviated(dir))?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\n{warning}"))
    }
}
