//! The line at the end of a brief that asks the agent to record a rule as soon as it is said.

use super::{Call, Reply};
use crate::clients;
use crate::clients::shared::program::{Lookup, Program, quoted};
use crate::clients::shared::{Place, skills};

/// Most rules come as a reminder beside a task, and a model skips those unless it is told not to.
const WHEN: &str = "When the person sets a rule, corrects or reminds you how to work (even in an \
aside, if it may apply again), or reverses or answers something on record, save it first";

/// Double quotes, since an apostrophe inside single ones makes a client ask for permission.
const BY_COMMAND: &str = ": `ledger add constraint \"RULE\" --quote \"THEIR WORDS\"` (--supersedes \
ID; `decision` only to replace one). --before \"CMD\" stops a slip you can fix, --ask \"CMD\" one \
you cannot undo.";

const BY_TOOL: &str = " with ledger's MCP tool `add`: a constraint (a decision only to replace one), \
`quote`, any `supersedes`. Commands in `before` stop a slip you can fix, in `ask` one you cannot undo.";

/// Editors start a client the same way as scripts do. Only a second prompt shows that a person is
/// there.
const PROMPTS_OF_A_PERSON: u8 = 2;

impl Call {
    /// The line that ends a brief. A script's session gets none, as nobody is there to set a rule.
    pub(super) fn request_for_rules(&self) -> Option<String> {
        if self.config.nudge && self.is_scripted() {
            self.update_cycle(|cycle| cycle.prompts_until_asked = PROMPTS_OF_A_PERSON);
            return None;
        }
        self.config.nudge.then(|| self.asking())
    }

    /// The same line, once a session that seemed to be a script's has turned out to be a person's.
    pub(super) fn late_request_for_rules(&self, prompt: &str) -> Reply {
        let left = self.cycle().prompts_until_asked.checked_sub(1).filter(|_| !prompt.is_empty());
        left.inspect(|&left| self.update_cycle(|cycle| cycle.prompts_until_asked = left));
        let for_agent =
            if left == Some(0) { format!("ledger: {}", self.asking()) } else { String::new() };
        Reply { for_agent, ..Reply::default() }
    }

    fn is_scripted(&self) -> bool {
        let header = || clients::peek(self.transcript.as_deref()?).ok()?;
        self.client.is_scripted() || header().is_some_and(|header| header.headless)
    }

    fn asking(&self) -> String {
        if self.client.has_read_only_shell() {
            return format!("{WHEN}{BY_TOOL}\n");
        }
        let line = format!("{WHEN}{BY_COMMAND}\n");
        self.installed_path()
            .map_or_else(|| line.clone(), |path| skills::with_program(&line, &path))
    }

    /// How `install` spelt this program in the client's permissions, if the bare name would not do.
    fn installed_path(&self) -> Option<String> {
        let program = Program::current().ok().filter(|program| program.lookup != Lookup::This)?;
        let place = Place::user(self.client).ok()?;
        let is_installed = self.client.runs_hook(&place, "SessionStart", &program)
            || self.client.has_plugin(&place);
        is_installed.then(|| quoted(&place.program(&program)))
    }
}
