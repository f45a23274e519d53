//! How the model's types sit in columns.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use rusqlite::{Result, Row};
use serde::de::DeserializeOwned;

use super::packing::unpacked;
use crate::model::{By, Confidence, Id, Kind, Recorded, Status, Tier, Time};

/// Reads a column of JSON, packed or not, as a `T`.
pub(super) struct Json<T>(pub T);

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(&unpacked(value)?).map(Self).map_err(FromSqlError::other)
    }
}

/// The columns of `fact` that [`recorded`] reads.
pub(super) const RECORDED: &str = "fact.hash, fact.at, fact.body";

pub(super) fn recorded<T: DeserializeOwned>(row: &Row) -> Result<Recorded<T>> {
    Ok(Recorded { id: row.get(0)?, at: row.get(1)?, body: row.get::<_, Json<T>>(2)?.0 })
}

impl ToSql for Id {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        FromSql::column_result(value).map(Self)
    }
}

impl ToSql for Time {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

macro_rules! stored_by_name {
    ($($vocabulary:ty),*) => {$(
        impl ToSql for $vocabulary {
            fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
                Ok(<&str>::from(self).into())
            }
        }

        impl FromSql for $vocabulary {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    )*};
}

stored_by_name!(Kind, Tier, By, Status, Confidence);
