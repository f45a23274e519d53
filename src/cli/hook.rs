use std::env;
use std::ffi::OsString;

use clap::{Args as _, Command, FromArgMatches};

use super::install::client_parser;
use crate::clients::shared::Client;
use crate::hook::{self, CalledFrom};

/// Answer one client event on standard input
#[derive(clap::Args, Default)]
#[command(after_help = "\
Example:
  echo '{\"hook_event_name\": \"SessionStart\", \"session_id\": \"s1\"}' | ledger hook")]
pub struct Args {
    #[arg(long, hide = true)]
    pub via: Option<CalledFrom>,
    #[arg(long, hide = true, value_parser = client_parser())]
    pub client: Option<&'static dyn Client>,
}

/// Runs the hook if that is what a client asked for, and says whether it did.
///
/// It comes before the other commands are even described, to save time on every tool call. It also
/// ignores arguments that it does not know, as a usage error's exit code would block the prompt.
pub fn intercept() -> bool {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let is_for_us = |arg: &OsString| !["-h", "--help", "-C"].iter().any(|flag| arg == flag);
    if args.first().is_none_or(|command| command != "hook") || !args.iter().all(is_for_us) {
        return false;
    }
    let matches =
        Args::augment_args(Command::new("hook")).ignore_errors(true).try_get_matches_from(args);
    let args = matches.and_then(|matches| Args::from_arg_matches(&matches)).unwrap_or_default();
    hook::run(None, args.via, args.client);
    true
}
