//! The commands whose speed people notice.

use std::fs;

use serde_json::Value;

use crate::dice::Dice;
use crate::history::{self, FACTS_IN_A_YEAR};
use crate::project::{Project, bytes_in};
use crate::prose::word;
use crate::table::{Run, Table};
use crate::transcript::Transcript;
use crate::{MB, RUNS, Result, expect};

/// Runs of a command that takes a good part of a second.
const LONG_RUNS: usize = 6;

/// Twenty new items, and where the work stands.
pub fn sweep_document(transcript: &mut Transcript) -> String {
    let dice = &mut transcript.dice;
    let mut document = dice.handoff(&transcript.paths);
    document["items"] = (0..20).map(|number| dice.item(number)).collect();
    document.to_string()
}

pub fn sweep(table: &mut Table, project: &Project) -> Result<()> {
    let mut transcript = Transcript::new(project, 3 * MB, 1)?;
    let project = &project.in_session(&transcript.session);
    for _ in 0..RUNS / 2 {
        transcript.turn()?;
        table.time("sweep begin", Run::of(project, &["sweep", "begin"]))?;
        transcript.read()?;
        let input = &sweep_document(&mut transcript);
        let run = Run { input, ..Run::of(project, &["sweep", "record"]) };
        let receipt = table.time("sweep record, twenty items", run)?;
        expect(receipt.contains("RESUME.md"), "a sweep writes the handoff")?;
    }
    for _ in 0..RUNS / 2 {
        let fresh = &Project::new("fresh")?.in_session(&transcript.session);
        fresh.ledger(&["sweep", "record"], &sweep_document(&mut transcript))?;
        let input = &sweep_document(&mut transcript);
        let run = Run { input, ..Run::of(fresh, &["sweep", "record"]) };
        table.time("sweep record, the second in a new project", run)?;
    }
    Ok(())
}

pub fn query(table: &mut Table, project: &Project) -> Result<()> {
    let mut dice = Dice::new(2);
    for _ in 0..RUNS {
        let telling = [200, 2000].map(|ranks| word(100 + dice.below(ranks))).join(" ");
        for (name, arguments) in [
            ("query, two telling words", ["query", &telling]),
            ("query, a question of twelve words", ["query", &format!("why {}?", dice.words(11))]),
            ("query, three common words", ["query", "test file commit"]),
            ("query, with a date", ["query", &format!("{telling} in March")]),
            ("query, by file", ["query", &format!("--file={}", dice.path())]),
        ] {
            let hits = table.time(name, Run::of(project, &arguments))?;
            expect(hits.lines().count() > 3, "a query finds something")?;
        }
    }
    Ok(())
}

pub fn ingest(table: &mut Table, project: &Project) -> Result<()> {
    for run in 0..LONG_RUNS as u64 {
        // The size is the seed, so a byte more makes another session.
        let transcript = Transcript::new(project, 100 * MB + 1 + run, 40)?;
        let arguments = ["ingest", &transcript.path.to_string_lossy()];
        let fresh = &Project::new("fresh")?;
        for (name, project) in [("ingest, 100 MB", project), ("ingest, in a new project", fresh)] {
            let run = Run { reads: Some(&transcript.path), ..Run::of(project, &arguments) };
            expect(table.time(name, run)?.contains("40 compactions"), "all is ingested")?;
        }
        fs::remove_file(transcript.path)?;
    }
    Ok(())
}

pub fn audit(table: &mut Table, project: &Project) -> Result<()> {
    let transcript = Transcript::new(project, 50 * MB, 20)?;
    let arguments = ["audit", "--json", "--transcript", &transcript.path.to_string_lossy()];
    for _ in 0..LONG_RUNS {
        let run = Run { reads: Some(&transcript.path), ..Run::of(project, &arguments) };
        let report: Value =
            serde_json::from_str(&table.time("audit, 50 MB, twenty compactions", run)?)?;
        expect(report["compactions"][19].is_object(), "every compaction is audited")?;
    }
    Ok(fs::remove_file(transcript.path)?)
}

/// Two clones that share 100,000 facts through a bare repository on this disk. Gives the bytes by
/// which ten more make that repository grow.
pub fn sync(table: &mut Table) -> Result<u64> {
    let (sender, receiver) = (Project::new("sender")?, Project::new("receiver")?);
    let remote = sender.home.join("remote.git");
    sender.git(&["init", "--bare", &remote.to_string_lossy()])?;
    for project in [&sender, &receiver] {
        project.load("shared", |export| history::decisions(export, FACTS_IN_A_YEAR))?;
        project.git(&["remote", "add", "origin", &remote.to_string_lossy()])?;
        project.ledger(&["sync"], "")?;
    }
    let (mut dice, before) = (Dice::new(3), bytes_in(&remote)?);
    for _ in 0..LONG_RUNS {
        let decisions: Vec<_> = (0..5).map(|_| dice.sentence()).collect();
        sender.ledger(
            &["sweep", "record"],
            &format!("decision: {}", decisions.join("\ndecision: ")),
        )?;
        table.time("sync, sending ten facts", Run::of(&sender, &["sync"]))?;
        table.time("sync, receiving them", Run::of(&receiver, &["sync"]))?;
        let found = receiver.ledger(&["query", "--json", &decisions[0]], "")?;
        expect(found.contains(&decisions[0]), "a decision reaches the other clone")?;
    }
    Ok((bytes_in(&remote)? - before) / LONG_RUNS as u64)
}
