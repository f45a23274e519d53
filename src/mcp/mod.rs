//! The operations as MCP tools, on stdin and stdout. The only async code in the program.

mod read;
mod tool;
mod write;

use std::path::PathBuf;

use crate::app::App;
use crate::clients;
use crate::error::{Error, Result};
use crate::model::Time;
use crate::project::Project;
use crate::text::{clip, inert};
use crate::workspace::Caller;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tool::Handler;

const TOOLS: &[Handler] = &[
    Handler::of::<write::Sweep>(),
    Handler::of::<write::Add>(),
    Handler::of::<read::Query>(),
    Handler::of::<write::Questions>(),
    Handler::of::<read::Brief>(),
    Handler::of::<read::Audit>(),
];

const INSTRUCTIONS: &str = "This project's ledger of decisions, rules and open questions, shared by \
    every agent and session. Query it before reopening a settled choice or retrying an approach. \
    Add a lasting rule as soon as it is stated, with their words. Sweep before a compaction or a stop.";

/// About 3,000 tokens: room for a whole brief or receipt, and far below what clients cut off.
const REPLY_CHARS: usize = 12_000;

struct Server {
    root: PathBuf,
    /// Given with `--session`, which outranks what the client says.
    session: Option<String>,
    started: Time,
}

/// Runs until the client closes stdin.
pub fn serve(root: PathBuf, session: Option<String>) -> Result<()> {
    let failed =
        |error: &dyn std::error::Error| Error::failed(format!("the MCP server failed: {error}"));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| failed(&error))?;
    let outcome = runtime.block_on(async {
        match (Server { root, session, started: Time::now() }).serve(rmcp::transport::stdio()).await
        {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // A read of stdin cannot be cancelled, so waiting for it could take for ever.
    runtime.shutdown_background();
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("ledger", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(|tool| (tool.describe)()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            let names = TOOLS.iter().map(|tool| tool.name).collect::<Vec<_>>().join(", ");
            let fault =
                format!("there is no tool `{}`; use one of {names}", clip(&request.name, 40));
            return Err(ErrorData::invalid_params(fault, None));
        };
        let mut keys = clients::ALL.iter().flat_map(|client| client.about().session_keys);
        let named = keys.find_map(|key| context.meta.get(*key)?.as_str());
        // A failure goes back as a result, since a protocol error may never reach the model.
        Ok(match self.call(tool, request.arguments.unwrap_or_default(), named) {
            Ok(text) => CallToolResult::success(bounded(&text)),
            Err(error) => CallToolResult::error(bounded(&error.to_string())),
        }
        .into())
    }
}

impl Server {
    /// The ledger is opened for each call: between two, it may be created, moved or repaired.
    fn call(&self, tool: &Handler, arguments: JsonObject, named: Option<&str>) -> Result<String> {
        let mut app = App::open(Project::discover(&self.root)?, None, Caller::Command)?;
        let session = self.session(&app, named)?;
        app.set_session(session);
        let mut text = (tool.call)(&mut app, arguments)?;
        text.extend(app.take_warnings().iter().map(|warning| format!("\nwarning: {warning}")));
        Ok(text)
    }

    /// Codex names the session in each call. Claude Code names it once, in the environment, and
    /// keeps the server running through every `/clear` after that.
    fn session(&self, app: &App, named: Option<&str>) -> Result<Option<String>> {
        if let Some(session) = self.session.as_deref().or(named).filter(|name| !name.is_empty()) {
            return Ok(Some(session.to_owned()));
        }
        let heir = |first: String| app.ledger.heir(&first, self.started);
        clients::current_session().map(heir).transpose()
    }
}

fn bounded(text: &str) -> Vec<ContentBlock> {
    let text = inert(text);
    let text = match text.char_indices().nth(REPLY_CHARS) {
        None => text.trim_end().to_owned(),
        Some((end, _)) => {
            let end = text[..end]
                .rfind(char::is_whitespace)
                .filter(|space| *space > end / 2)
                .unwrap_or(end);
            format!(
                "{}\n[Cut short. Ask for less, or run the `ledger` command for all of it.]",
                &text[..end]
            )
        }
    };
    vec![ContentBlock::text(text)]
}
