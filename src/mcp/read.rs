//! The tools that only read.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::Tool;
use crate::app::{App, Fresh};
use crate::audit::account::Account;
use crate::audit::report::AuditReport;
use crate::error::{Error, Result};
use crate::model::search::{Filter, Sort};
use crate::model::{Time, parse_name, when};
use crate::project::Config;
use crate::search::everywhere::search_everywhere;
use crate::search::{self, Look};
use crate::text::clip;
use crate::{audit, brief};

/// Wide enough for a decision or its reason to come whole.
const WIDTH: usize = 300;

/// Search recorded decisions, rules, failed approaches and past conversations, best first. With no
/// words, list the newest. With `id`, show one thing or session in full.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    /// Plain words; "quoted words" must occur in that order
    query: String,
    id: String,
    /// A kind of item as in `add`, or prompt, reply or summary
    kind: String,
    /// A file or folder
    file: Option<String>,
    branch: Option<String>,
    session: Option<String>,
    /// 2w, yesterday or 2026-11-04
    since: Option<String>,
    until: Option<String>,
    /// person or agent
    by: Option<String>,
    /// Include what has ended
    all: bool,
    all_projects: bool,
    limit: Option<usize>,
}

impl Tool for Query {
    const NAME: &str = "query";
    const IS_READ_ONLY: bool = true;

    fn run(self, app: &mut App) -> Result<String> {
        /// More hits than this would not fit a reply.
        const MOST_HITS: usize = 100;
        let look = Look::plain(WIDTH);
        if !self.id.is_empty() {
            return Ok(app
                .read(Fresh::EVERYTHING, |workspace| search::show::show(workspace, &self.id))?
                .render(&look));
        }
        let sorts: Result<_, _> = self.kind.split_terminator(',').map(Sort::parse).collect();
        let by = given(self.by).map(|by| parse_name(&by)).transpose();
        let (since, until) = (given(self.since), given(self.until));
        let (since, until) = when::bounds(since.as_deref(), until.as_deref(), Time::now())?;
        let filter = Filter {
            sorts: sorts.map_err(|fault| Error::input(format!("kind: {fault}")))?,
            file: given(self.file),
            session: given(self.session),
            branch: given(self.branch),
            since,
            until,
            by: by.map_err(|fault| Error::input(format!("by: {fault}")))?,
            with_ended: self.all,
        };
        let limit = self.limit.unwrap_or(search::DEFAULT_LIMIT).min(MOST_HITS);
        app.read(search::freshness(&filter), |workspace| {
            let (words, root) = (&self.query, &workspace.project.root);
            Ok(match self.all_projects {
                true => search_everywhere(workspace, words, &filter, root, limit)?.render(&look),
                false => search::search(workspace, words, &filter, root, limit)?.render(&look),
            })
        })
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
        let report = app.read(Fresh::EVERYTHING, |workspace| {
            let compacted = workspace.ledger.compacted_sessions()?;
            let own = workspace.session.as_ref().filter(|session| compacted.contains(session));
            audit::project(workspace, id.as_ref().or(own).map(String::as_str), 1)
        })?;
        Ok(losses(&report))
    }
}

fn losses(report: &AuditReport) -> String {
    /// More would crowd the context that it is meant to mend.
    const MOST_LOSSES: usize = 60;
    let ([audit], [session]) = (&report.compactions[..], &report.sessions[..]) else {
        return "No compactions yet, so nothing was lost.".to_owned();
    };
    let account = Account::of(&report.compactions);
    let mut lines = vec![
        format!("Compaction {} of {}, {}.", audit.id, session.title(60), audit.at.minute()),
        format!("{}. {}. {}", account.headline(), audit.outcome(), account.doubts())
            .trim_end()
            .to_owned(),
    ];
    let losses = [account.sure(), account.to_check(), account.files()].concat();
    for (_, unit) in losses.iter().take(MOST_LOSSES) {
        let guess = unit.guess_label().map(|label| format!(" (a {label})")).unwrap_or_default();
        let text = clip(&unit.text, WIDTH);
        let doubt = if unit.is_certain() { "" } else { ", or reworded" };
        lines.push(format!("{} {} {}{guess}{doubt}: {text}", unit.id, unit.verdict, unit.kind));
    }
    lines.extend(
        (losses.len() > MOST_LOSSES).then(|| format!("and {} more", losses.len() - MOST_LOSSES)),
    );
    lines.join("\n")
}

/// Some models send an empty string for an argument that they do not mean.
fn given(argument: Option<String>) -> Option<String> {
    argument.filter(|text| !text.trim().is_empty())
}
