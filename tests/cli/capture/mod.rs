//! Reading transcripts: each client's shapes, reading in pieces, finding them, and `files`.

mod claude;
mod codex;
mod contexts;
mod files;
mod growth;
mod ingest;
mod once;
mod plans;
mod speakers;
mod undone;

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::transcript::Transcript;

/// The first column of each row of a query on the ledger.
fn select(sandbox: &Sandbox, sql: &str) -> Vec<String> {
    let database = rusqlite::Connection::open(sandbox.database()).unwrap();
    let mut query = database.prepare(sql).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Each fact in a few words, such as `prompt mid-turn: Wait` or `write: a.rs`.
fn recorded(sandbox: &Sandbox) -> Vec<String> {
    select(
        sandbox,
        "SELECT concat_ws(' ', coalesce(body ->> 'role', type), nullif(body ->> 'form', 'plain'))
             || ': ' || concat(body ->> 'text', body ->> 'path', body ->> 'summary', body ->> 'follows')
         FROM fact ORDER BY id",
    )
}

/// One field of each fact of a type.
fn field(sandbox: &Sandbox, fact_type: &str, name: &str) -> Vec<String> {
    let sql = format!(
        "SELECT concat(unpacked(body) ->> '{name}') AS field FROM fact
         WHERE type = '{fact_type}' ORDER BY id"
    );
    sandbox.each("field", &["sql", &sql])
}

fn tasks(sandbox: &Sandbox) -> Vec<String> {
    select(
        sandbox,
        "SELECT concat(value ->> 'status', ' ', value ->> 'text') FROM task_list, json_each(tasks)",
    )
}

fn ingest(sandbox: &Sandbox, path: &Path) -> Value {
    sandbox.json(&["ingest", path.to_str().unwrap()])
}

/// A new project that has read this transcript.
fn having_read(transcript: &Transcript) -> Sandbox {
    let sandbox = Sandbox::new();
    ingest(&sandbox, &transcript.save(&sandbox.home));
    sandbox
}

/// An id that sorts by time, as Codex's do.
fn id(moment: u32) -> String {
    format!("{moment:08}-0000-7000-8000-000000000000")
}

/// The rules that the word rules take for the person's, in order of their text.
fn rules(sandbox: &Sandbox) -> Vec<String> {
    sandbox.ok(&["query", "--kind", "constraint"]);
    select(sandbox, "SELECT DISTINCT text FROM guess WHERE kind = 'constraint' ORDER BY text")
}

/// Sends an event of a session that has this transcript, if any, and gives what the hook prints.
fn hook(sandbox: &Sandbox, name: &str, transcript: Option<&Path>, mut fields: Value) -> String {
    fields["hook_event_name"] = name.into();
    fields["transcript_path"] = json!(transcript);
    fields["cwd"] = json!(sandbox.dir);
    sandbox.run(&["hook"], fields.to_string()).success()
}
