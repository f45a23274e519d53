//! `WHERE` clauses that are put together from parts.

use rusqlite::types::Value;

/// A `WHERE` clause, and the values of its parameters in order.
#[derive(Clone)]
pub(super) struct Conditions {
    pub sql: String,
    pub values: Vec<Value>,
}

impl Conditions {
    pub fn new() -> Self {
        Self { sql: "true".to_owned(), values: Vec::new() }
    }

    pub fn and(mut self, sql: &str, values: impl IntoIterator<Item = Value>) -> Self {
        self.sql = format!("{} AND ({sql})", self.sql);
        self.values.extend(values);
        self
    }

    /// Adds a condition if there is a value, which every parameter of it takes.
    pub fn and_if(self, sql: &str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.and(sql, vec![value.into(); sql.matches('?').count()]),
            None => self,
        }
    }
}
