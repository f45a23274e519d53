//! Lets the skills' commands run without a prompt, where no setting can. Copilot's rules allow a
//! whole program, which would include `sync` and `forget`, and a Claude Code plugin brings no rules.

use regex::Regex;

use super::program::{Lookup, NAME, Program, quoted};
use super::skills::{SKILLS, Skill};

/// Words in which a shell expands and runs nothing, then perhaps a quoted here-document.
const PLAIN: &str =
    r#"^(?: +(?:[A-Za-z0-9_./=:,@+-]|'[^']*'|"[^"$`\\!]*")+)*(?: +<<'EOF'(\n(?s:.*)))?$"#;

/// Whether a shell would run one of the skills' commands, and nothing else. In doubt, the client asks.
pub fn is_skill_command(command: &str, program: &Program) -> bool {
    let mut names = vec![quoted(&program.absolute())];
    names.extend((program.lookup == Lookup::This).then(|| NAME.to_owned()));
    let command = command.trim_end_matches('\n');
    let Some(words) = names.iter().find_map(|name| command.strip_prefix(name.as_str())) else {
        return false;
    };
    let first = words.strip_prefix(' ').and_then(|words| words.split(' ').next());
    let mut allowed = SKILLS.iter().flat_map(Skill::commands);
    allowed.any(|rule| first.is_some() && rule.strip_suffix(" *") == first) && is_plain(words)
}

fn is_plain(words: &str) -> bool {
    let Some(parts) = Regex::new(PLAIN).ok().and_then(|plain| plain.captures(words)) else {
        return false;
    };
    let ends_last = |document: &str| {
        document.strip_suffix("\nEOF").is_some_and(|body| body.lines().all(|line| line != "EOF"))
    };
    parts.get(1).is_none_or(|document| ends_last(document.as_str()))
        && !words.contains(|c: char| c.is_control() && c != '\n')
}
