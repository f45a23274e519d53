//! Plans that the person approved: in place, or into a cleared context.

use serde::{Deserialize, Serialize};

use super::{Row, key};
use crate::clients::shared::parse_state::{ParseState, Waiting, fork};
use crate::model::{Form, Role};

/// The parts of the prompt that the client writes for "clear context and implement".
const OPENING: &str = "Implement the following plan:";
const POINTER: &str = "\n\nIf you need specific details from before exiting plan mode";
const FEEDBACK: &str = "\n\nUser feedback on this plan:";

/// Proposed plans that wait for the person, by the id of their call.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Plans(Waiting<String>);

impl Plans {
    pub fn read_calls(&mut self, row: &Row, state: &ParseState) {
        for call in row.message.content.of_type("tool_use") {
            if matches!(call.name.name(), "ExitPlanMode" | "exit_plan_mode") {
                let text = call.input.get("plan").string();
                let plan = state.message(String::new(), Role::Reply, Form::Plan, text).cleaned();
                self.0.add(call.id.name(), plan.text);
            }
        }
    }

    pub fn read_results(&mut self, row: &Row, state: &mut ParseState) {
        let outcome = row.tool_use_result;
        for result in row.message.content.of_type("tool_result") {
            let proposed = self.0.take(result.tool_use_id.name());
            // A result may be written before its call.
            let is_plan = proposed.is_some() || outcome.source().starts_with("{\"plan\":");
            if !is_plan
                || result.is_error.is_true()
                || outcome.get("awaitingLeaderApproval").is_true()
            {
                continue;
            }
            let is_as_proposed =
                |plan: &String| !plan.is_empty() && !outcome.get("planWasEdited").is_true();
            let plan = proposed.filter(is_as_proposed);
            let plan = plan.unwrap_or_else(|| outcome.get("plan").string());
            state.plan(format!("{}/plan", key(row, "plan", state)), plan);
        }
    }
}

/// Reads the prompt that hands an approved plan to a cleared context. Returns false for any other
/// row.
pub fn read_opening(row: &Row, texts: &[String], state: &mut ParseState) -> bool {
    let text = texts.first().map_or("", String::as_str);
    let plan = row.plan_content.text();
    // A person may type the same opening, but would not add the client's `POINTER` sentence.
    if plan.is_none() && !(text.starts_with(OPENING) && text.contains(POINTER)) {
        return false;
    }
    let body = text.strip_prefix(OPENING).unwrap_or(text).trim_start();
    let end = || body.find(POINTER).or(body.rfind(FEEDBACK)).unwrap_or(body.len());
    let plan = plan.as_deref().unwrap_or_else(|| &body[..end()]).trim();
    let rest = body.strip_prefix(plan).unwrap_or(body);
    let (rest, feedback) = rest.split_once(FEEDBACK).unwrap_or((rest, ""));

    if let Some(planner) = planning_session(rest).filter(|planner| *planner != state.session) {
        state.facts.push(fork(&state.session, planner.to_owned(), state.at));
    }
    let key = key(row, "prompt", state);
    state.plan(key.clone(), plan.to_owned());
    state.prompt(format!("{key}/feedback"), Form::Plain, feedback.trim().to_owned());
    true
}

/// The pointer ends in the path of the transcript where the plan was made.
fn planning_session(rest: &str) -> Option<&str> {
    let (path, _) = rest.split_once(POINTER)?.1.split_once(".jsonl")?;
    let is_id = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    path.rsplit(['/', '\\']).next().filter(is_id)
}
