//! Finds the secrets that an earlier release, which knew fewer of them, stored.

use std::collections::HashSet;

use super::words::texts;
use crate::error::Result;
use crate::model::{Body, Id};
use crate::store::Ledger;
use crate::text::holds_secret;

/// The items, messages, summaries and sweeps that would be redacted today, oldest first.
pub fn stored_secrets(ledger: &Ledger) -> Result<Vec<Id>> {
    let (mut ids, mut seen) = (Vec::new(), HashSet::new());
    ledger.each_fact(|envelope| {
        if let Ok(Some(fact)) = envelope.open()
            && has_secret(&fact.body)
        {
            ids.extend(Some(fact.body.item().unwrap_or(fact.id)).filter(|id| seen.insert(*id)));
        }
        Ok(true)
    })?;
    Ok(ids)
}

pub fn has_secret(body: &Body) -> bool {
    texts(body).into_iter().any(holds_secret)
}
