//! Ranks the rows of an index by BM25, at a cost that does not grow with how common the words are.

use std::collections::HashMap;

use rusqlite::params_from_iter;

use super::Index;
use crate::error::Result;
use crate::store::Ledger;
use crate::store::conditions::Conditions;
use crate::text::terms::Term;

/// Scoring a row takes a microsecond or two, so no one statement scores more than this many.
const ROWS_SCORED: usize = 1500;

/// Each common term costs a pass over all of its rows, and tells little.
const COMMON_TERMS: usize = 3;

pub(super) const ALL_ROWS: (i64, i64) = (0, i64::MAX);

/// Where to look, and for how many rows.
pub(super) struct Search<'a> {
    pub index: Index,
    pub conditions: &'a Conditions,
    /// The first and the last row that may pass them.
    pub span: (i64, i64),
    /// Whether the conditions may leave out most rows.
    pub is_narrow: bool,
    pub limit: usize,
}

pub(super) struct Ranked {
    /// The best rows with their scores, highest first; among equals, the latest.
    pub rows: Vec<(i64, f64)>,
    /// For each term that is not a common one, all the rows that have it, the latest first.
    pub rows_by_term: Vec<Vec<i64>>,
}

/// A term in FTS5's query language, and the latest rows that have it.
struct Counted {
    expression: String,
    rows: Vec<i64>,
}

impl Counted {
    /// How many rows match. Past [`ROWS_SCORED`], an estimate from how close the latest lie.
    fn count(&self) -> usize {
        match self.rows[..] {
            [last, .., first] if self.rows.len() == ROWS_SCORED => {
                (ROWS_SCORED as i64 * last / (last - first + 1)) as usize
            }
            _ => self.rows.len(),
        }
    }
}

impl Ledger {
    pub(super) fn rank(&self, search: &Search, terms: &[Term]) -> Result<Ranked> {
        let Search { index, limit, .. } = *search;
        let (required, optional): (Vec<_>, Vec<_>) =
            terms.iter().partition(|term| term.is_required);
        let required: Vec<_> = required.into_iter().map(expression).collect();
        let counted = self.by_rarity(index, &optional)?;
        let (rare, common) = rare_and_common(&counted);
        let mut best = HashMap::new();
        let mut score = |groups: &[&[String]]| -> Result<usize> {
            if groups.iter().all(|group| !group.is_empty()) {
                let groups = groups.iter().map(|group| format!("({})", group.join(" OR ")));
                let all: Vec<_> = groups.chain(required.iter().cloned()).collect();
                for (row, score) in self.score(search, &all.join(" AND "))? {
                    best.entry(row).and_modify(|best| *best = score.max(*best)).or_insert(score);
                }
            }
            Ok(best.len())
        };
        let telling = &common[..common.len().min(COMMON_TERMS)];
        score(&[&rare])?;
        let mut found = score(&[&rare, telling])?;
        if telling.len() > 1 {
            found = score(&telling.chunks(1).collect::<Vec<_>>())?;
        }
        if found < limit {
            found = score(&[&common])?;
        }
        if found < limit && !required.is_empty() {
            score(&[])?;
        }
        let mut rows = best_first(best.into_iter().collect());
        rows.truncate(limit);
        let rows_by_term = counted.into_iter().map(|term| term.rows);
        let rows_by_term = rows_by_term.filter(|rows| rows.len() < ROWS_SCORED).collect();
        Ok(Ranked { rows, rows_by_term })
    }

    /// The terms that any row has, rarest first.
    fn by_rarity(&self, Index { name, .. }: Index, terms: &[&Term]) -> Result<Vec<Counted>> {
        let sql = format!("SELECT rowid FROM {name}(?) ORDER BY rowid DESC LIMIT {ROWS_SCORED}");
        let count = |term: &Term| -> Result<Counted> {
            let expression = expression(term);
            Ok(Counted { rows: self.rows(&sql, [&expression], |row| row.get(0))?, expression })
        };
        let mut counted = Vec::new();
        for term in terms {
            // Expanding a prefix reads all of its rows, which a common word is spared.
            let whole = count(&Term { prefix: None, ..(*term).clone() })?;
            let is_enough = whole.rows.len() == ROWS_SCORED || term.prefix.is_none();
            counted.push(if is_enough { whole } else { count(term)? });
        }
        counted.retain(|term| !term.rows.is_empty());
        counted.sort_by_key(Counted::count);
        Ok(counted)
    }

    /// The best of the latest rows that match and pass the conditions.
    fn score(&self, search: &Search, expression: &str) -> Result<Vec<(i64, f64)>> {
        let Search { index: Index { name, table, .. }, conditions, limit, .. } = *search;
        if !search.is_narrow {
            // Reading a row costs more than scoring it, so only the best are read.
            let scored = self.score_latest(search, expression, "", &Conditions::new())?;
            let sql =
                format!("SELECT 1 FROM {table} NOT INDEXED WHERE {} AND id = ?", conditions.sql);
            let mut best = Vec::new();
            for &(row, score) in &scored {
                let values = conditions.values.iter().cloned().chain([row.into()]);
                if best.len() < limit && self.number(&sql, params_from_iter(values))? > 0 {
                    best.push((row, score));
                }
            }
            if best.len() == limit || scored.len() < ROWS_SCORED {
                return Ok(best);
            }
        }
        let join = format!("CROSS JOIN {table} NOT INDEXED ON +{name}.rowid = {table}.id");
        let mut best = self.score_latest(search, expression, &join, conditions)?;
        best.truncate(limit);
        Ok(best)
    }

    fn score_latest(
        &self,
        search: &Search,
        expression: &str,
        join: &str,
        conditions: &Conditions,
    ) -> Result<Vec<(i64, f64)>> {
        let Index { name, weights, .. } = search.index;
        let sql = format!(
            "SELECT {name}.rowid, -bm25({name}{weights}) FROM {name} {join}
             WHERE {name} MATCH ? AND {name}.rowid BETWEEN ? AND ? AND {}
             ORDER BY {name}.rowid DESC LIMIT {}",
            conditions.sql,
            search.limit.max(ROWS_SCORED),
        );
        let own = [expression.to_owned().into(), search.span.0.into(), search.span.1.into()];
        let values = own.into_iter().chain(conditions.values.clone());
        self.rows(&sql, params_from_iter(values), |row| row.try_into()).map(best_first)
    }
}

/// The rarest terms, as many as can have all their rows scored; and the others, rarest first.
fn rare_and_common(terms: &[Counted]) -> (Vec<String>, Vec<String>) {
    let (mut rare, mut common, mut rows) = (Vec::new(), Vec::new(), 0);
    for term in terms {
        rows += term.count();
        if rows < ROWS_SCORED { &mut rare } else { &mut common }.push(term.expression.clone());
    }
    (rare, common)
}

pub(super) fn best_first(mut rows: Vec<(i64, f64)>) -> Vec<(i64, f64)> {
    rows.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    rows
}

/// A term in FTS5's query language. No token holds a quote, so quoting leaves it plain text.
pub(super) fn expression(term: &Term) -> String {
    let phrase = term.phrase.join(" ");
    let mut spellings: Vec<_> = term.prefix.iter().map(|start| format!("\"{start}\"*")).collect();
    // A row that two spellings match would be counted twice.
    let is_covered = term.prefix.as_ref().is_some_and(|start| phrase.starts_with(start));
    let whole = term.joined.iter().chain((!is_covered).then_some(&phrase));
    spellings.extend(whole.map(|tokens| format!("\"{tokens}\"")));
    format!("({})", spellings.join(" OR "))
}
