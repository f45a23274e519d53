//! The whole ledger out as text, and an export back in.

mod decision_log;
pub mod jsonl;
pub mod merge;

use std::io::BufRead;

use crate::error::{Error, Result};
use crate::model::{Item, Kind, Status, Tier};
use crate::standing::Here;
use crate::store::Selection;
use crate::text::counted;
use crate::workspace::{Workspace, Writer};
pub use decision_log::escaped;
pub use merge::MergeCounts;

/// Hands each line to `write`, until there are no more or it wants no more.
pub fn lines(workspace: &Workspace, mut write: impl FnMut(&str) -> Result<bool>) -> Result<()> {
    if write(jsonl::HEADER)? {
        workspace.ledger.each_fact(|envelope| write(&jsonl::line(&envelope)?))?;
    }
    Ok(())
}

/// What was decided, laid down or tried in vain, superseded items included.
pub fn decision_log(workspace: &Workspace) -> Result<String> {
    let mut items = Here::of(workspace)
        .select(&Selection { with_ended: true, ..Selection::default() }, |_| true)?;
    items.retain(|item: &Item| {
        let lasts =
            item.tier == Tier::Priority || matches!(item.kind, Kind::Decision | Kind::Failed);
        lasts && item.tier != Tier::Scratch && item.status != Status::Deleted
    });
    items.sort_by_key(|item| (item.at, item.id));
    Ok(decision_log::render(&items))
}

/// Merges an export into the ledger: all of it, or at the first bad line none.
pub fn read(writer: &Writer, source: impl BufRead, name: &str) -> Result<MergeCounts> {
    let (counts, spared) = merge::run(&writer.ledger, |merge| {
        jsonl::read(source).try_for_each(|(number, envelope)| {
            let refuse = |fault| {
                Error::input(format!("{name}, line {number}: {fault}"))
                    .hint("export it again with `ledger export`, or take that line out; for a transcript, use `ledger ingest`")
            };
            let envelope = envelope.map_err(refuse)?;
            merge.take(&envelope, envelope.admit().map_err(refuse)?)
        })
    })?;
    if let Some(first) = spared.first() {
        let warning = format!(
            "this ledger still holds {} that {name} has as forgotten",
            counted(spared.len(), "thing")
        );
        let hint = format!("an import never erases; `ledger forget {first}` does");
        writer.warn(Error::failed(warning).hint(hint));
    }
    Ok(counts)
}
