//! What distilling has used in this project, and whether it works.

use std::fs;

use serde::Serialize;

use super::{Plan, auto, budget, route};
use crate::clients::shared::Check;
use crate::error::Result;
use crate::model::{Session, Time};
use crate::project::{Config, Project};
use crate::text::{clean, counted, grouped, inline};
use crate::workspace::Workspace;

#[derive(Serialize)]
pub struct Usage {
    pub auto: bool,
    pub sessions: usize,
    pub tokens: u64,
    /// What went wrong, if the last call failed.
    pub fault: Option<String>,
    /// How many sessions the last automatic run skipped, because it could not use their route.
    pub unsent: usize,
}

/// Caches `unsent`. Working it out means reading transcripts, which bare `ledger` does not do.
const UNSENT_FILE: &str = "distill.unsent";

pub fn remember_unsent(project: &Project, plan: &Plan) {
    let file = project.ledger_dir.join(UNSENT_FILE);
    match plan.unsent.len() {
        0 => fs::remove_file(file).ok(),
        count => fs::write(file, count.to_string()).ok(),
    };
}

pub fn usage(workspace: &Workspace) -> Result<Usage> {
    let (sessions, tokens) = workspace.ledger.model_usage()?;
    let auto = Config::load(&workspace.project).is_ok_and(|config| config.auto_distill);
    let unsent = fs::read_to_string(workspace.project.ledger_dir.join(UNSENT_FILE));
    Ok(Usage {
        auto,
        unsent: unsent.ok().filter(|_| auto).and_then(|count| count.parse().ok()).unwrap_or(0),
        sessions,
        tokens,
        fault: workspace.ledger.failures(None)?.map(|failures| failures.fault),
    })
}

impl Usage {
    /// `automatic; 12 sessions read for 48,000 tokens`. Nothing, if it is off and has never run.
    pub fn summary(&self) -> Option<String> {
        let how = if self.auto { "automatic" } else { "on request" };
        let (read, tokens) = (counted(self.sessions, "session"), grouped(self.tokens));
        (self.auto || self.tokens > 0 || self.fault.is_some())
            .then(|| format!("{how}; {read} read for {tokens} tokens"))
    }
}

/// For `doctor`. It calls no model.
pub fn check(workspace: &Workspace) -> Check {
    inspect(workspace).unwrap_or_else(|error| Check::from_error("distill", error))
}

fn inspect(workspace: &Workspace) -> Result<Check> {
    let usage = usage(workspace)?;
    let Some(mut detail) = usage.summary() else {
        let off = "off; no model is called unless you run `ledger distill`";
        return Ok(Check::ok("distill", format!("{off}{}", about_latest(workspace)?)));
    };
    if usage.auto {
        let cap = grouped(Config::load(&workspace.project)?.distill_tokens_per_day);
        let today = grouped(budget::spent_today()?);
        detail += &format!("; today {today} of {cap}, in all projects");
        budget::reserve(0, u64::MAX)?;
    }
    let plan = if usage.auto { Plan::of(workspace, &[], None)? } else { Plan::default() };
    for (destination, sessions) in plan.destinations() {
        detail += &format!("\n{} to read, through {destination}", counted(sessions, "session"));
    }
    if plan.jobs.is_empty() && plan.unsent.is_empty() {
        detail += &about_latest(workspace)?;
    }
    detail.extend(plan.shortfall().iter().map(|line| format!("\n{line}")));
    if let Some(failures) = workspace.ledger.failures(None)? {
        detail += &format!("\n{}, {}", failures.at.ago(Time::now()), failures.fault);
        let retry = match usage.auto {
            true => format!(", as will a hook after {}", auto::next_try(&failures).minute()),
            false => String::new(),
        };
        return Ok(Check::warning(
            "distill",
            detail,
            format!("`ledger distill` tries again{retry}"),
        ));
    }
    Ok(match plan.jobs.iter().find_map(|job| job.model.locate().err()) {
        Some(missing) => {
            let detail = format!("{detail}\n{}", missing.message);
            Check::warning("distill", detail, missing.hint.unwrap_or_default())
        }
        None => Check::ok("distill", detail),
    })
}

/// A line that says where the latest session would be sent, as an example.
fn about_latest(workspace: &Workspace) -> Result<String> {
    let (config, sessions) =
        (Config::load(&workspace.project), workspace.ledger.sessions(Time(0))?);
    let has_messages = |session: &&Session| {
        matches!(workspace.ledger.last_message_line(&session.name), Ok(Some(_)))
    };
    let latest = sessions.iter().find(has_messages);
    let (Ok(config), Some(latest)) = (config, latest) else { return Ok(String::new()) };
    Ok(match route::choose(workspace, &config, &latest.name) {
        Ok(model) => format!("\nfor the latest session, a call goes through {model}"),
        Err(held) => {
            format!("\nthe latest session is not sent: {}", inline(&clean(&held.why.message)))
        }
    })
}
