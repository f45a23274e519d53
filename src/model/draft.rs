//! An item as someone states it, before it is in the ledger.

use super::statement::clean_all;
use super::{By, Details, Id, Identity, Item, Kind, Tier, limits};
use crate::text::length;
use crate::text::path;

#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, schemars::JsonSchema)]
pub struct Draft {
    pub kind: Kind,
    pub text: String,
    #[schemars(flatten)]
    pub details: Details,
    /// The folder that it applies to, if not the whole project.
    #[schemars(default)]
    pub scope: String,
    /// `person` only if they said or confirmed it.
    #[schemars(default)]
    pub by: By,
    /// The person's exact words for it in this session, which make it theirs.
    #[schemars(default)]
    pub quote: String,
    /// By default, as suits the kind. `working` is for what will not bind next month.
    pub tier: Option<Tier>,
    /// Ids of the earlier items that it replaces.
    #[schemars(default)]
    pub supersedes: Vec<String>,
}

impl Draft {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), ..Self::default() }
    }

    /// A draft with the item's identity and no details.
    pub fn naming(item: &Item) -> Self {
        Self { scope: item.scope.clone(), ..Self::new(item.kind, &item.text) }
    }

    /// The draft as it will be stored: redacted, with its scope spelt one way.
    pub fn cleaned(mut self) -> Self {
        clean_all([&mut self.text, &mut self.scope, &mut self.quote]);
        self.details.clean();
        self.scope = path::typed(&format!("./{}", self.scope), "").trim_matches('/').to_owned();
        self
    }

    pub fn identity(&self, session: Option<&str>) -> Identity {
        Identity {
            kind: self.kind,
            text: self.text.clone(),
            scope: self.scope.clone(),
            session: session.filter(|_| self.kind == Kind::Question).map(str::to_owned),
            repeat: 0,
        }
    }

    /// Each reason to refuse it, with how to fix it.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let is_blank = |text: &str| crate::text::inert(text).trim().is_empty();
        if is_blank(&self.text) {
            faults.push(format!("the {} has no text; give it some, or leave it out", self.kind));
        }
        if self.kind == Kind::Worked && is_blank(&self.details.evidence) {
            faults
                .push("`worked` needs `evidence`; without any, record it as `untried`".to_owned());
        }
        if self.kind == Kind::Failed && is_blank(&self.details.why) {
            faults.push("`failed` needs `why`: the exact error or reason".to_owned());
        }
        faults.extend(self.details.guard_faults(self.kind));
        let size: usize = self
            .details
            .texts()
            .chain([&self.text, &self.scope, &self.quote])
            .map(|t| length(t))
            .sum();
        if size > limits::ITEM_CHARS {
            faults.push(format!(
                "the {} has {size} characters, over the limit of {}; keep it in a file and name that",
                self.kind,
                limits::ITEM_CHARS
            ));
        }
        let bad_ids = self.supersedes.iter().filter_map(|typed| Id::starting_with(typed).err());
        faults.extend(bad_ids.map(|error| {
            format!("`supersedes`: {}; give an earlier item's id, or use `rejected`", error.message)
        }));
        faults
    }
}
