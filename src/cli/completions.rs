use std::fs;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Context, output};
use crate::error::{OnPath, Result};

/// Print a shell's completion script, or write the man pages
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
#[command(after_help = "Examples:
  ledger completions bash > ~/.local/share/bash-completion/completions/ledger
  ledger completions fish > ~/.config/fish/completions/ledger.fish
  ledger completions --man ~/.local/share/man/man1")]
pub struct Args {
    /// The shell that will read the script
    shell: Option<Shell>,
    /// Write a man page for each command into DIR
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.shell {
        Some(shell) => print_script(shell),
        None => args.man.map_or(Ok(()), |dir| write_man_pages(&context.path(&dir))),
    }
}

fn print_script(shell: Shell) -> Result<()> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "ledger", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}

fn write_man_pages(dir: &Path) -> Result<()> {
    fs::create_dir_all(dir).on_path("create", dir)?;
    clap_mangen::generate_to(Cli::command(), dir).on_path("write to", dir)
}
