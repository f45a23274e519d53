//! The person's global rules, as they stand in this project.
//!
//! They are never among [`Here::items`], so nothing that writes a project's files or shares its
//! items can come upon one.

use super::Here;
use crate::detect::{Claim, Gist, Relation};
use crate::error::Result;
use crate::model::{By, Item, Kind, Standing, Tier};
use crate::store::Selection;
use crate::workspace::Workspace;

/// How many of the project's latest rules are compared with the global ones.
const COMPARED: usize = 200;

impl Here<'_> {
    /// Every live one, the latest first. One that the project overrides has ended here.
    pub fn global_rules(&self) -> Vec<Item> {
        self.select_global(&Selection { kinds: &Kind::RULES, ..Selection::default() })
    }

    pub fn select_global(&self, selection: &Selection) -> Vec<Item> {
        let found = self.find_global(|global| {
            Ok(global.ledger.items(selection)?.into_iter().map(|rule| (rule, ())).collect())
        });
        found.into_iter().map(|(rule, ())| rule).collect()
    }

    /// The live rules that `find` picks from the global ledger, judged, each with what was found
    /// about it. A fault there is only a warning, so that it cannot silence every project.
    pub fn find_global<T>(
        &self,
        find: impl FnOnce(&Workspace) -> Result<Vec<(Item, T)>>,
    ) -> Vec<(Item, T)> {
        let judged = |global: &Workspace| {
            let mut found = global.ledger.snapshot(|| find(global))?;
            found.retain(|(rule, _)| !rule.status.has_ended());
            found.iter_mut().for_each(|(rule, _)| rule.global = true);
            self.judge_global(found.iter_mut().map(|(rule, _)| rule).collect())?;
            Ok(found)
        };
        let itself = Some(self.workspace).filter(|workspace| workspace.project.is_global());
        let global = itself.or_else(|| self.workspace.global());
        global.and_then(|global| self.workspace.tolerate(judged(global))).unwrap_or_default()
    }

    fn judge_global(&self, rules: Vec<&mut Item>) -> Result<()> {
        if rules.is_empty() || self.workspace.project.is_global() {
            return Ok(());
        }
        let latest = Selection { kinds: &Kind::RULES, ..Selection::default() };
        let mut local = self.workspace.ledger.candidates(&latest, 0, COMPARED)?;
        // A rule for one folder leaves the global one standing in the rest.
        local.retain(|own| {
            own.scope.is_empty() && (own.tier == Tier::Priority || own.by == By::Person)
        });
        let gists: Vec<_> = local.iter().map(|own| (own, gist(own))).collect();
        for rule in rules {
            let (its_gist, mut opposed) = (gist(rule), Vec::new());
            for (own, gist) in &gists {
                if may_override(own, rule)
                    && gist.compare(&its_gist) == Relation::Opposed
                    && Here::without_git(self.workspace).judge((*own).clone())?.standing.applies()
                {
                    opposed.push(*own);
                }
            }
            let mut successors = self.successors(rule.id)?;
            successors.retain(|own| may_override(own, rule));
            // "Run the tests" and "Run the linter" differ just as "Use tabs" and "Use spaces" do,
            // so only a denial ends a rule.
            let denies = |own: &&Item| Claim::new(&own.text).contradicts(&Claim::new(&rule.text));
            if let Some(winner) = successors.first().or(opposed.iter().copied().find(denies)) {
                rule.standing = Standing::Ended;
                rule.caveats.push(format!("{} wins here", winner.id));
            } else if let Some(rival) = opposed.first() {
                rule.caveats.push(format!("in a conflict, this project's {} wins", rival.id));
            }
        }
        Ok(())
    }
}

/// Nothing that a repository, a teammate or a model says can take away the person's `ask`.
fn may_override(own: &Item, global: &Item) -> bool {
    global.details.ask.is_empty() || (own.by == By::Person && own.synced_from.is_none())
}

fn gist(rule: &Item) -> Gist<'_> {
    Gist::new(&rule.text, &rule.details.rejected)
}
