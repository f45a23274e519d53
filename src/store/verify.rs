//! Checks the database: its structure, each fact's hash, and all that is derived from the facts.

use std::hash::{DefaultHasher, Hash, Hasher};

use rusqlite::types::ValueRef;
use rusqlite::{Transaction, TransactionBehavior};

use super::Ledger;
use crate::error::Result;
use crate::text::{counted, inline};

/// The tables that follow from the facts alone, each with the columns that do.
const DERIVED: [(&str, &str); 13] = [
    ("item", "*"),
    ("on_branch", "*"),
    ("item_path", "*"),
    ("sighting", "*"),
    ("mark", "*"),
    ("supersession", "*"),
    ("tombstone", "*"),
    ("session", "name, first_at, last_at, ended_at"),
    ("session_event", "*"),
    ("sweep", "*"),
    ("captured", "*"),
    ("item_search", "rowid"),
    ("message_search", "rowid"),
];

impl Ledger {
    /// What is wrong, if anything. Others may write meanwhile.
    pub fn verify(&self) -> Result<Vec<String>> {
        let _one_view =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Deferred)?;
        let mut faults =
            self.rows("PRAGMA integrity_check(3)", [], |row| row.get::<_, String>(0))?;
        if faults != ["ok"] {
            return Ok(faults
                .iter()
                .map(|fault| format!("the file is not sound: {}", inline(fault)))
                .collect());
        }
        faults.clear();
        let fresh = Self::temporary()?;
        let unsound = fresh.in_bulk(|| self.replay(&fresh))?;
        if let Some(first) = unsound.first() {
            return Ok(vec![format!(
                "{} changed on disk; the first is {first}",
                counted(unsound.len(), "fact")
            )]);
        }
        for (table, columns) in DERIVED {
            let sql = format!("SELECT {columns} FROM {table}");
            if self.digest(&sql)? != fresh.digest(&sql)? {
                faults.push(format!("the table `{table}` does not follow from the facts"));
            }
        }
        Ok(faults)
    }

    /// Derives all the facts afresh under the same numbers, and describes those that are unsound.
    fn replay(&self, fresh: &Self) -> Result<Vec<String>> {
        let mut unsound = Vec::new();
        for row in self.rows("SELECT id FROM fact", [], |row| row.get(0))? {
            let Some(envelope) = self.envelope(row)? else { continue };
            match envelope.open() {
                Ok(Some(fact)) => fresh.insert(Some(row), &fact, envelope.body.get())?,
                Ok(None) => {}
                Err(fault) => unsound.push(format!("{}: {fault}", envelope.id)),
            }
        }
        Ok(unsound)
    }

    /// A sum over the rows of a query, whatever their order.
    fn digest(&self, sql: &str) -> Result<u64> {
        let hashes = self.rows(sql, [], |row| {
            let mut hasher = DefaultHasher::new();
            for column in 0..row.as_ref().column_count() {
                match row.get_ref(column)? {
                    ValueRef::Null => {}
                    ValueRef::Integer(number) => number.hash(&mut hasher),
                    ValueRef::Real(number) => number.to_bits().hash(&mut hasher),
                    ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.hash(&mut hasher),
                }
                column.hash(&mut hasher);
            }
            Ok(hasher.finish())
        })?;
        Ok(hashes.into_iter().fold(0, u64::wrapping_add))
    }
}
