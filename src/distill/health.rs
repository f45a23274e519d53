//! What distilling has used in this project, and whether it works.

use serde::Serialize;

use super::{Plan, auto};
use crate::clients::shared::Check;
use crate::error::Result;
use crate::model::Time;
use crate::project::Config;
use crate::text::{counted, grouped};
use crate::workspace::Workspace;

#[derive(Serialize)]
pub struct Usage {
    pub auto: bool,
    pub sessions: usize,
    pub tokens: u64,
    /// What went wrong, if the last call failed.
    pub fault: Option<String>,
}

pub fn usage(workspace: &Workspace) -> Result<Usage> {
    let (sessions, tokens) = workspace.ledger.model_usage()?;
    Ok(Usage {
        auto: Config::load(&workspace.project).is_ok_and(|config| config.auto_distill),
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
        return Ok(Check::ok("distill", "off; no model is called unless you run `ledger distill`"));
    };
    if usage.auto {
        let cap = grouped(Config::load(&workspace.project)?.distill_tokens_per_day);
        detail += &format!("; today {} of {cap}, in all projects", grouped(auto::spent_today()?));
    }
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
    let plan = if usage.auto { Plan::of(workspace, &[], None)? } else { Plan::default() };
    detail.extend(plan.shortfall().map(|shortfall| format!("\n{shortfall}")));
    Ok(match plan.jobs.iter().find_map(|job| job.model.locate().err()) {
        Some(missing) => {
            let detail = format!("{detail}\n{}", missing.message);
            Check::warning("distill", detail, missing.hint.unwrap_or_default())
        }
        None => Check::ok("distill", detail),
    })
}
