//! Runs someone's own SQL, which can read and do nothing else.

use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, Statement};
use serde_json::Value;

use super::Ledger;
use crate::error::{Error, Result};
use crate::model::{Item, limits};

const VIEWS: &str =
    "the views are items, messages, writes and compactions; `ledger sql --help` has their columns";

pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl Ledger {
    /// After this call the connection is good for nothing else. `judged` are the items that may
    /// hold somewhere, as they stand here.
    pub fn select(&mut self, sql: &str, judged: &[Item]) -> Result<Table> {
        self.connection.execute_batch(include_str!("views.sql"))?;
        for item in judged {
            let values = (item.id, item.status, item.standing.to_string());
            self.execute("INSERT INTO judged VALUES (?, ?, ?)", values)?;
        }
        let connection = &mut self.connection;
        connection.pragma_update(None, "query_only", true)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, limits::LINE_BYTES as i32)?;
        connection.authorizer(Some(authorise))?;
        let statement = connection.prepare(sql).map_err(refusal)?;
        // VACUUM does not reach the authorizer until it runs.
        if !statement.readonly() || statement.column_count() == 0 {
            return Err(not_a_select());
        }
        read(statement)
    }
}

fn authorise(context: AuthContext) -> Authorization {
    match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive
        | AuthAction::Pragma { pragma_name: "table_info", .. } => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn read(mut statement: Statement) -> Result<Table> {
    let columns: Vec<_> = statement.column_names().map(str::to_owned).collect();
    let (mut rows, mut bytes) = (Vec::new(), 0);
    let mut cursor = statement.query([]).map_err(refusal)?;
    while let Some(row) = cursor.next().map_err(refusal)? {
        let cells = (0..columns.len()).map(|column| Ok(json(row.get_ref(column)?)));
        let cells = cells.collect::<Result<Vec<_>>>()?;
        bytes += cells
            .iter()
            .map(|cell| 2 * size_of::<Value>() + cell.as_str().map_or(0, str::len))
            .sum::<usize>();
        if bytes > limits::RESULT_BYTES {
            return Err(Error::input(format!(
                "the result is over {} MB",
                limits::RESULT_BYTES >> 20
            ))
            .hint("add a LIMIT, or use `ledger export` for everything"));
        }
        rows.push(cells);
    }
    Ok(Table { columns, rows })
}

fn json(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(bytes) => {
            bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
        }
    }
}

/// Reports an error in the SQL as bad input, and an error in the ledger as it is.
fn refusal(error: rusqlite::Error) -> Error {
    match (&error, error.sqlite_error_code()) {
        _ if error.to_string() == super::packing::UNREADABLE => error.into(),
        (rusqlite::Error::MultipleStatement, _)
        | (_, Some(ErrorCode::AuthorizationForStatementDenied | ErrorCode::ReadOnly)) => {
            not_a_select()
        }
        (rusqlite::Error::SqlInputError { msg, .. }, _) => Error::input(msg).hint(VIEWS),
        (_, None | Some(ErrorCode::Unknown | ErrorCode::TooBig | ErrorCode::TypeMismatch)) => {
            Error::input(error).hint(VIEWS)
        }
        _ => error.into(),
    }
}

fn not_a_select() -> Error {
    Error::input("`ledger sql` is read-only: it runs one SELECT").hint(VIEWS)
}
