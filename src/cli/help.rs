//! The top-level help, which groups the commands by use. clap alone would give one long list.

use clap::Command;

use super::output::{STRONG, paint};

const GROUPS: [(&str, &[&str]); 6] = [
    ("Save", &["sweep", "distill", "add", "pin", "unpin", "delete"]),
    ("Pick up", &["resume", "notepad", "rules", "questions", "session", "brief"]),
    ("Look back", &["browse", "query", "sessions", "show", "audit", "files", "log", "sql"]),
    ("Move and erase", &["ingest", "import", "export", "sync", "forget"]),
    ("Set up", &["install", "uninstall", "doctor", "completions"]),
    ("For agents' clients", &["hook", "mcp"]),
];

pub fn grouped(command: Command) -> Command {
    let mut groups = String::new();
    for (heading, names) in GROUPS {
        groups += &format!("{}\n", paint(STRONG.underline(), format!("{heading}:")));
        for subcommand in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
            groups +=
                &format!("  {} {about}\n", paint(STRONG, format!("{:12}", subcommand.get_name())));
        }
        groups.push('\n');
    }
    let options = paint(STRONG.underline(), "Options:");
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{options}\n{{options}}\n\n\
         With no command, it says where this project stands.\n\
         `ledger COMMAND --help` has an example."
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_a_group_an_example_and_a_line_that_fits() {
        let command = crate::cli::Cli::command();
        for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
            let name = subcommand.get_name();
            assert!(GROUPS.iter().any(|(_, names)| names.contains(&name)), "{name} has no group");
            assert!(
                subcommand
                    .get_after_help()
                    .unwrap()
                    .to_string()
                    .contains(&format!("ledger {name}")),
                "{name}"
            );
            assert!(
                subcommand.get_about().unwrap().to_string().len() <= 65,
                "{name} overflows 80 columns"
            );
        }
    }
}
