//! The one answer to "does this item hold here, now?". Views only order and word what it gives them.

mod files;
mod global;
mod supersession;
mod work;

use crate::branches::Reach;
use crate::error::Result;
use crate::model::{Id, Item, Kind, Spot, Standing};
use crate::store::Selection;
use crate::text::{clip, inline};
use crate::workspace::Workspace;

const NAME_CHARS: usize = 40;
const DISPUTE_CHARS: usize = 120;

/// The ledger as it stands in what is checked out. It costs nothing to make, since the workspace
/// keeps git's answers.
#[derive(Clone, Copy)]
pub struct Here<'a> {
    workspace: &'a Workspace,
    may_run_git: bool,
}

impl<'a> Here<'a> {
    pub fn of(workspace: &'a Workspace) -> Self {
        Self { workspace, may_run_git: true }
    }

    /// For the hook before every tool call. It goes by what git last said, and looks for no files.
    pub fn without_git(workspace: &'a Workspace) -> Self {
        Self { workspace, may_run_git: false }
    }

    /// Those of the selection that apply here: they hold, or git cannot tell.
    pub fn items(&self, selection: &Selection) -> Result<Vec<Item>> {
        self.select(selection, |item| item.standing.applies())
    }

    /// The same, and also those of other branches, which say so in their caveats.
    pub fn unended(&self, selection: &Selection) -> Result<Vec<Item>> {
        self.select(selection, |item| item.standing != Standing::Ended)
    }

    /// The selection's items, judged. Its limit counts only those that are wanted.
    pub fn select(
        &self,
        selection: &Selection,
        is_wanted: impl Fn(&Item) -> bool,
    ) -> Result<Vec<Item>> {
        let limit = selection.limit.unwrap_or(usize::MAX);
        let (mut found, mut read, mut page) = (Vec::new(), 0, limit);
        while found.len() < limit {
            let candidates = self.workspace.ledger.candidates(selection, read, page)?;
            let is_last = candidates.len() < page;
            for item in candidates {
                if found.len() < limit {
                    found.extend(Some(self.judge(item)?).filter(&is_wanted));
                }
            }
            if is_last {
                break;
            }
            (read, page) = (read + page, 2 * page + 8);
        }
        Ok(found)
    }

    pub fn item(&self, id: Id) -> Result<Option<Item>> {
        self.workspace.ledger.item(id)?.map(|item| self.judge(item)).transpose()
    }

    /// Gives an item, as the ledger has it, the status, standing and caveats that it has here.
    pub fn judge(&self, mut item: Item) -> Result<Item> {
        if item.guess.is_some() {
            return Ok(item);
        }
        if self.workspace.project.is_global() {
            return Ok(Item { global: true, standing: Standing::by(item.status), ..item });
        }
        self.judge_supersession(&mut item)?;
        item.standing = Standing::by(item.status);
        if item.standing == Standing::Ended {
            return Ok(item);
        }
        if !item.pinned {
            self.judge_reach(&mut item)?;
        }
        self.judge_dispute(&mut item)?;
        if item.standing.applies() && self.may_run_git {
            self.judge_files(&mut item);
        }
        Ok(item)
    }

    pub fn reach(&self, spot: &Spot) -> Reach {
        let (branches, ledger) = (self.workspace.branches(), &self.workspace.ledger);
        match self.may_run_git {
            true => branches.reach(ledger, spot),
            false => branches.last_known_reach(ledger, spot),
        }
    }

    /// [`reach`](Self::reach), for a caller that only asks whether it holds. For a spot on the trunk
    /// this skips the reflogs, which tell `Here` from `Everywhere`.
    pub fn holding(&self, spot: &Spot) -> Reach {
        let branches = self.workspace.branches();
        match branches.is_trunk(&spot.line) && !branches.is_on_trunk() {
            true => Reach::Everywhere,
            false => self.reach(spot),
        }
    }

    /// Adds the caveat for a dispute, unless the item that disputes this one does not apply here.
    fn judge_dispute(&self, item: &mut Item) -> Result<()> {
        let Some(later) = item.later.take() else { return Ok(()) };
        let Some(mut rival) = self.workspace.ledger.item(later.id)? else { return Ok(()) };
        self.judge_reach(&mut rival)?;
        if rival.standing.applies() {
            let (who, text) = (later.by.in_words(), clip(&inline(&later.text), DISPUTE_CHARS));
            item.caveats.push(format!("later, from {who} in {}: {text}", later.id));
            item.later = Some(later);
        }
        Ok(())
    }

    /// Sets the standing by the branches on which the item was stated, and ends a lapsed rule.
    fn judge_reach(&self, item: &mut Item) -> Result<()> {
        let is_for_its_work = self.is_for_its_work(item)?;
        let is_trunks =
            item.branch.as_ref().is_some_and(|name| self.workspace.branches().is_trunk(name));
        if is_trunks && !is_for_its_work {
            return Ok(());
        }
        let mut spots = self.workspace.ledger.spots_of(item.id)?;
        if item.kind.is_rule() {
            // Sync shares a rule as holding on every branch, so only its own spots tell, or else
            // the news that its branch was abandoned.
            let latest = spots
                .last()
                .filter(|spot| spot.commit.as_deref() == Some(Spot::ABANDONED))
                .cloned();
            spots.retain(|spot| !spot.is_shared());
            spots.extend(latest);
        }
        let (reach, spot) = self.nearest(spots);
        if is_for_its_work && self.has_lapsed(item, reach)? {
            item.standing = Standing::Ended;
            item.caveats.push("for work that is over".to_owned());
            return Ok(());
        }
        let place = match spot.branch() {
            Some(name) => format!("branch {}", clip(&inline(name), NAME_CHARS)),
            None if spot.is_shared() => "another branch".to_owned(),
            None => "a detached HEAD".to_owned(),
        };
        let (standing, caveat) = match reach {
            Reach::Unsure => (Standing::Unsure, format!("on {place}, perhaps not merged")),
            Reach::Elsewhere => (Standing::Elsewhere, format!("on {place}, not merged")),
            Reach::Abandoned => (Standing::Abandoned, format!("on {place}, abandoned")),
            _ => return Ok(()),
        };
        // Lasting rules, and what the person said about their set-up, hold on every branch. The
        // exception is one for a folder that does not exist here.
        let is_their_setup = item.kind == Kind::Setup && item.quote.is_some();
        let is_lasting_rule = (item.kind.is_rule() && !is_for_its_work) || is_their_setup;
        if !is_lasting_rule || !self.workspace.project.root.join(&item.scope).exists() {
            item.standing = standing;
            item.caveats.insert(0, caveat);
        } else if reach == Reach::Abandoned {
            item.caveats.insert(0, format!("said on {place}, which was abandoned"));
        }
        Ok(())
    }

    /// The nearest of the spots at which something was stated, which come oldest first.
    fn nearest(&self, spots: Vec<Spot>) -> (Reach, Spot) {
        let mut nearest: Option<(Reach, Spot)> = None;
        for spot in telling(spots).into_iter().rev() {
            let reach = self.holding(&spot);
            if nearest.as_ref().is_none_or(|(nearest, _)| reach < *nearest) {
                nearest = Some((reach, spot));
            }
            if reach <= Reach::Everywhere {
                break;
            }
        }
        nearest.unwrap_or((Reach::Everywhere, Spot::default()))
    }
}

/// The spots by which an item is judged: those of this clone, or with none, the latest that came by
/// sync. A synced spot with no commit means "this has reached the trunk", and always counts.
pub fn telling(spots: Vec<Spot>) -> Vec<Spot> {
    let (mut shared, mut own): (Vec<_>, Vec<_>) = spots.into_iter().partition(Spot::is_shared);
    if shared.contains(&Spot::default()) {
        own.push(Spot::default());
    } else if own.is_empty() {
        own.extend(shared.pop());
    }
    own
}
