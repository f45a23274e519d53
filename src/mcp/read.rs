//! The tools that only read.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::Tool;
use crate::app::{App, Fresh};
use crate::audit::report::UnitKind;
use crate::detect::Verdict;
use crate::error::{Error, Result};
use crate::model::search::{Filter, Sort};
use crate::model::{Time, when};
use crate::project::Config;
use crate::search::{self, Look};
use crate::text::clip;
use crate::{audit, brief};

/// Wide enough for a decision or its reason to come whole.
const WIDTH: usize = 300;

/// Search recorded decisions, rules, failed approaches and past conversations, best first. With no
/// words, list the newest. With `id`, show one thing in full, with its history.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    /// Plain words; "quoted words" must occur in that order
    query: String,
    id: String,
    /// A kind of item as in `add`, or prompt or reply
    kind: String,
    /// A file or folder
    file: Option<String>,
    branch: Option<String>,
    session: Option<String>,
    /// 2w, yesterday or 2026-11-04
    since: Option<String>,
    /// Include superseded, done, answered and deleted items
    all: bool,
    limit: Option<usize>,
}

impl Tool for Query {
    const NAME: &str = "query";
    const IS_READ_ONLY: bool = true;

    fn run(self, app: &mut App) -> Result<String> {
        /// More hits than this would not fit a reply.
        const MOST_HITS: usize = 100;
        let look = Look { width: WIDTH, ..Look::default() };
        if !self.id.is_empty() {
            return Ok(app
                .read(Fresh::EVERYTHING, |workspace| search::show::show(workspace, &self.id))?
                .render(&look));
        }
        let sorts: Result<_, _> = self.kind.split_terminator(',').map(Sort::parse).collect();
        let filter = Filter {
            sorts: sorts.map_err(|fault| Error::input(format!("kind: {fault}")))?,
            file: given(self.file),
            session: given(self.session),
            branch: given(self.branch),
            since: given(self.since).map(|since| when::past(&since, Time::now())).transpose()?,
            with_ended: self.all,
        };
        let limit = self.limit.unwrap_or(search::DEFAULT_LIMIT).min(MOST_HITS);
        let found = app.read(search::freshness(&filter), |workspace| {
            search::search(workspace, &self.query, &filter, &workspace.project.root, limit)
        })?;
        Ok(found.render(&look))
    }
}

/// Where the work stands, with the rules, decisions and open questions that bear on it. Call it at
/// the start of a session or after a compaction, unless you were handed one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// The most characters to return
    budget: Option<usize>,
}

impl Tool for Brief {
    const NAME: &str = "brief";
    const IS_READ_ONLY: bool = true;

    fn run(self, app: &mut App) -> Result<String> {
        let budget = self.budget.unwrap_or(Config::load(&app.project)?.brief_budget);
        let text = app.read(Fresh::OPEN_WORK, |workspace| brief::current(workspace, budget))?.text;
        Ok(if text.is_empty() { "There is nothing to hand over.".to_owned() } else { text })
    }
}

/// What a compaction's summary lost of the instructions, questions, items and files before it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Audit {
    /// A compaction or a session; by default the latest compaction, of this session if it has one
    id: Option<String>,
}

impl Tool for Audit {
    const NAME: &str = "audit";
    const IS_READ_ONLY: bool = true;

    fn run(self, app: &mut App) -> Result<String> {
        let id = given(self.id);
        let mut audits = app
            .read(Fresh::EVERYTHING, |workspace| audit::project(workspace, id.as_deref()))?
            .compactions;
        audits.sort_by_key(|audit| {
            std::cmp::Reverse((Some(&audit.session) == app.session.as_ref(), audit.at))
        });
        Ok(audits.first().map_or("No compactions yet, so nothing was lost.".to_owned(), losses))
    }
}

fn losses(audit: &audit::report::Audit) -> String {
    let mut lines = vec![format!(
        "Compaction {} of session {}, {}.",
        audit.id,
        clip(&audit.session, 40),
        audit.at.minute()
    )];
    for kind in UnitKind::ALL {
        let (kept, all) = audit.kept(kind);
        lines.extend((all > 0).then(|| format!("Kept {kept} of {all} {kind}s.")));
    }
    let unknown = audit.units.iter().filter(|unit| unit.verdict == Verdict::Unknown).count();
    lines.extend(
        (unknown > 0).then(|| format!("{unknown} cannot be checked, and may have been kept.")),
    );
    for unit in audit.losses() {
        let guess = if unit.guess.is_some() { " (a guess)" } else { "" };
        lines.push(format!(
            "{} {} {}{guess}: {}",
            unit.id,
            unit.verdict,
            unit.kind,
            clip(&unit.text, WIDTH)
        ));
    }
    lines.join("\n")
}

/// Some models send an empty string for an argument that they do not mean.
fn given(argument: Option<String>) -> Option<String> {
    argument.filter(|text| !text.trim().is_empty())
}
