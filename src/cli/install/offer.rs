//! How `install` ends: what `distill` would read and where, and at a terminal the offer to run it.

use crate::app::Fresh;
use crate::cli::distill::{about, carry_out, cost, shortfall};
use crate::cli::{Context, output};
use crate::distill::Plan;
use crate::error::Result;
use crate::project::Config;
use crate::project::homes::abbreviated;
use crate::text::{counted, grouped};

/// Enough to find a few rules, and over in a minute or two.
const FIRST_SESSIONS: usize = 10;

const WHAT_IS_SENT: &str = "It is sent your prompts and the agent's closing messages, redacted.";

pub fn offer(context: &Context) -> Result<()> {
    // A fault in the settings has been reported by now, and without capture there is nothing to read.
    let config = Config::load(&context.project()?).ok().filter(|config| config.capture);
    let Some(config) = config.filter(|_| !context.json) else { return Ok(()) };
    // The clients are set up, so nothing here fails the install.
    let warn = |error| output::report("warning", &error);
    let plan = context.read(Fresh::LEDGER, |workspace| Plan::of(workspace, &[], None));
    let plan = plan.map_err(warn).unwrap_or_default();
    if !plan.jobs.is_empty() || !plan.unsent.is_empty() {
        let reading = if plan.jobs.is_empty() { String::new() } else { cost(&plan) + "\n" };
        output::say(&format!(
            "\nWith `ledger distill`, a model finds the rules and decisions in past sessions. \
             {WHAT_IS_SENT}\n{reading}{}",
            shortfall(&plan)
        ))?;
    }
    // Ask only until the person has answered once.
    if !context.can_ask() || Config::user_has_set("auto_distill")? {
        return Ok(());
    }
    let latest = plan.latest(FIRST_SESSIONS);
    let (sessions, tokens) = (counted(latest.jobs.len(), "session"), about(latest.tokens()));
    if !latest.jobs.is_empty()
        && output::confirm(&format!("Read the latest {sessions} now, for {tokens}?")).is_ok()
    {
        context.with_app(|app| carry_out(app, &latest, context)).unwrap_or_else(warn);
    }
    offer_auto(&config)
}

fn offer_auto(config: &Config) -> Result<()> {
    let cap = grouped(config.distill_tokens_per_day);
    let destination = match config.distill_command.first() {
        Some(program) => format!("through `{program}`, your `distill_command`"),
        None => "to the endpoint and account that the session itself used, or nowhere".to_owned(),
    };
    output::say(&format!(
        "\nA model can read each session by itself once it has ended, past ones too, in every project \
         that you work in. {WHAT_IS_SENT} Each call goes {destination}, and calls stop at {cap} tokens a day."
    ))?;
    let is_wanted = output::confirm("Turn that on?").is_ok();
    let file = abbreviated(&Config::set_for_user("auto_distill", is_wanted)?);
    output::say(&format!("Saved `auto_distill = {is_wanted}` in {file}."))
}
