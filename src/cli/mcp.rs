use super::Context;
use crate::error::Result;
use crate::mcp;

/// Serve the ledger to any agent, over MCP on stdin and stdout
///
/// Its tools are sweep, add, query, questions, brief and audit. The agent's client starts it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  claude mcp add ledger -- ledger mcp")]
pub struct Args {}

pub fn run(context: &Context) -> Result<()> {
    mcp::serve(
        context.project()?.root,
        context.session.clone().filter(|session| !session.is_empty()),
    )
}
