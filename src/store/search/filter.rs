//! A search's filter as SQL.

use rusqlite::types::Value;
use serde_json::json;

use super::rank::expression;
use crate::model::Time;
use crate::model::search::{Filter, MessageKind};
use crate::store::conditions::Conditions;
use crate::store::sessions::IS_UNDONE;
use crate::text::terms::Term;

impl Conditions {
    /// For the table `item`, where `names` are those of the filter's file. A superseded item passes,
    /// since it may still hold here.
    pub fn items(filter: &Filter, names: &[String]) -> Self {
        let kinds = filter.kinds();
        let conditions = Self::new()
            .and_if(
                "+item.kind IN (SELECT value FROM json_each(?))",
                (!kinds.is_empty()).then(|| json!(kinds).to_string()),
            )
            .and_if("item.last_at >= ?", milliseconds(filter.since))
            .and_if("+item.at < ?", milliseconds(filter.until))
            .and_if("item.said_by = ?", filter.by.map(|by| by.to_string()))
            .and_if(
                &format!("item.hash IN (SELECT item FROM sighting WHERE session IN ({SESSIONS}))"),
                filter.session.clone(),
            )
            .and_if(
                "item.id IN (SELECT id FROM fact WHERE hash IN
                     (SELECT item FROM sighting WHERE branch = ?))",
                filter.branch.clone(),
            );
        let conditions = match &filter.file {
            // It names the file, or one in the folder.
            Some(path) => conditions.and(
                "item.id IN (SELECT id FROM item_path WHERE path IN (SELECT value FROM json_each(?))
                     OR path BETWEEN ? || '/' AND ? || '0')",
                [json!(names).to_string().into(), path.clone().into(), path.clone().into()],
            ),
            None => conditions,
        };
        match filter.with_ended {
            true => conditions,
            false => {
                conditions.and("+item.status IN ('active', 'open', 'snoozed', 'superseded')", [])
            }
        }
    }

    /// For the table `captured`. A summary repeats the rest, so it comes only `with_summaries`.
    pub fn messages(filter: &Filter, with_summaries: bool) -> Self {
        let kind = |part| match part {
            MessageKind::Prompt => Some("'prompt'"),
            MessageKind::Reply => Some("'reply'"),
            MessageKind::Summary => with_summaries.then_some("'compaction'"),
        };
        let kinds: Vec<_> = filter.parts().into_iter().filter_map(kind).collect();
        // Spelt as in the index that has the latest.
        let indexed = if with_summaries { "true" } else { "captured.kind IN ('prompt', 'reply')" };
        let conditions = Self::new()
            .and(indexed, [])
            .and(&format!("+captured.kind IN ({})", kinds.join(", ")), [])
            .and(&format!("{} OR NOT {IS_UNDONE}", filter.with_ended), [])
            .and_if("captured.at >= ?", milliseconds(filter.since))
            .and_if("captured.at < ?", milliseconds(filter.until))
            .and_if(&format!("captured.session IN ({SESSIONS})"), filter.session.clone())
            .and_if("captured.branch = ?", filter.branch.clone());
        let Some(path) = &filter.file else { return conditions };
        // It names the path, or it opens or closes a turn that wrote there.
        conditions.and(
            "captured.id IN (
                 WITH written AS MATERIALIZED (
                     SELECT session, at FROM captured
                     WHERE kind = 'write' AND path BETWEEN ? AND ? || '0' AND instr(path || '/', ? || '/') = 1)
                 SELECT (SELECT id FROM captured WHERE session = written.session AND kind = 'prompt'
                         AND at <= written.at ORDER BY at DESC) FROM written
                 UNION ALL
                 SELECT (SELECT id FROM captured WHERE session = written.session AND kind = 'reply'
                         AND at >= written.at ORDER BY at) FROM written
                 UNION ALL
                 SELECT id FROM message_search CROSS JOIN fact ON id = message_search.rowid
                 WHERE message_search MATCH ? AND instr(unpacked(fact.body), ?))",
            vec![path.clone().into(); 3].into_iter().chain([mention(path), path.clone().into()]),
        )
    }
}

/// The sessions whose id starts with the parameter.
const SESSIONS: &str = "SELECT name FROM session WHERE name BETWEEN ? AND ? || char(0x10ffff)";

fn milliseconds(time: Option<Time>) -> Option<i64> {
    time.map(|Time(milliseconds)| milliseconds)
}

fn mention(path: &str) -> Value {
    Term::exact(path).map_or_else(|| "\"\"".to_owned(), |term| expression(&term)).into()
}
