//! Chooses what a context is handed: this session's state first, and nothing that it already has.

mod files;
mod imported;
mod kept;
mod layout;
mod notes;
mod opening;
mod questions;
mod quotes;
mod rules;

use std::collections::HashSet;

use crate::audit::report::{Audit, Unit, UnitKind};
use crate::audit::{Candidates, precedes};
use crate::clients::{self, shared::Client};
use crate::error::Result;
use crate::handoff::{self, Unswept};
use crate::instructions::AlreadyRead;
use crate::items::wording::{self, labelled};
use crate::model::{Confidence, Id, Item, Kind, Recorded, Session, Sweep, Thread, Time, block_of};
use crate::standing::Here;
use crate::store::{Among, Selection};
use crate::text::{clip, counted, length};
use crate::workspace::Workspace;
use kept::Kept;
use layout::{Brief, Line, Section};

/// A subagent gets the constraints alone, in this many characters.
const SUBAGENT_BUDGET: usize = 1_000;

/// The most characters of one item, with its reason.
const WIDTH: usize = 260;
const NAME_CHARS: usize = 40;

const BEHIND: &str = "The latest turns are not in this record yet; they follow once it is free.";

/// Why a context needs a brief.
#[derive(Clone, PartialEq)]
pub enum Occasion {
    New,
    Resumed,
    /// It replaces this session, which `/clear` has just ended.
    Cleared(String),
    Compacted,
}

#[derive(Clone)]
pub struct Request {
    pub occasion: Occasion,
    pub budget: usize,
    /// Lines that go first, whatever else has to give way.
    pub reminders: Vec<String>,
    /// The clients that the agent may be running in, for the files that it reads by itself.
    pub clients: Vec<&'static dyn Client>,
    /// Set if the end of the session's transcript could not be recorded.
    pub is_behind: bool,
}

/// All that the sections are drawn from.
struct Sources<'a> {
    workspace: &'a Workspace,
    here: Here<'a>,
    request: &'a Request,
    already_read: Vec<AlreadyRead<'a>>,
    /// The session whose work the context carries on; empty for a new one.
    thread: Thread,
    /// What was said or recorded in that session and still holds, oldest first.
    holding: Vec<Item>,
    /// The compaction that has just happened.
    audit: Option<Audit>,
    /// Where the work stood; several where the context might mean any of them.
    handoffs: Vec<Recorded<Sweep>>,
    unswept: Option<Unswept>,
    pinned: Vec<Item>,
    /// The names that this line of work has had.
    branches: Vec<String>,
    now: Time,
}

impl Request {
    /// For any client's agent.
    pub fn new(occasion: Occasion, budget: usize) -> Self {
        Self {
            occasion,
            budget,
            reminders: Vec::new(),
            clients: clients::ALL.to_vec(),
            is_behind: false,
        }
    }
}

pub fn compose(workspace: &Workspace, request: &Request) -> Result<Brief> {
    let sources = Sources::gather(workspace, request)?;
    let opening::Opening { lines, spare, headline } = opening::lines(&sources)?;
    let behind = request.is_behind.then(|| BEHIND.to_owned());
    let first: Vec<_> = request.reminders.iter().cloned().chain(behind).collect();
    let essential = first.len();
    let opening = first.into_iter().chain(lines).map(Line::plain).collect();
    let mut sections = vec![Section { lines: opening, essential, spare, ..Section::default() }];
    sections.extend(lists(&sources)?);
    let title =
        format!("Project ledger, {}: a record of earlier work, for reference.", sources.now.date());
    let mut brief = layout::fit(&title, &sections, request.budget);
    if !brief.text.is_empty() {
        brief.notice = notice(&sources, &brief, headline);
    }
    Ok(brief)
}

/// What a brief that was cut short still owes its context.
pub fn remainder(workspace: &Workspace, request: &Request, told: &HashSet<Id>) -> Result<Brief> {
    let mut sections = lists(&Sources::gather(workspace, request)?)?;
    let is_owed = |line: &Line| !line.ids.iter().all(|id| told.contains(id));
    for section in &mut sections {
        let spare = section.lines.iter().rev().take(section.spare);
        section.spare = spare.filter(|line| is_owed(line)).count();
        section.lines.retain(is_owed);
        section.more = 0;
    }
    Ok(layout::fit("Project ledger: what could not be read earlier.", &sections, request.budget))
}

/// What the workspace's session would be handed now.
pub fn current(workspace: &Workspace, budget: usize) -> Result<Brief> {
    let occasion = match &workspace.session {
        Some(session) if !workspace.ledger.last_compactions(session, 1)?.is_empty() => {
            Occasion::Compacted
        }
        Some(_) => Occasion::Resumed,
        None => Occasion::New,
    };
    compose(workspace, &Request::new(occasion, budget))
}

pub fn for_subagent(workspace: &Workspace) -> Result<Brief> {
    // Not every kind of subagent reads the project's instructions.
    let request =
        Request { clients: Vec::new(), ..Request::new(Occasion::Resumed, SUBAGENT_BUDGET) };
    let sources = Sources::gather(workspace, &request)?;
    let [theirs, global, shared, noted] = rules::sections(&sources)?;
    let (quoted, imported) =
        (quotes::section(&sources, Confidence::Sure), imported::section(&sources, false)?);
    let sections = [theirs, global, quoted, shared, noted, imported];
    Ok(layout::fit("Project ledger: rules on record.", &sections, request.budget))
}

fn lists(sources: &Sources) -> Result<Vec<Section>> {
    let is_lost = sources.has_lost_the_conversation();
    // A summary can vouch for a remark, so only with one is a remark worth a look.
    let least = if sources.audit.is_some() { Confidence::Minor } else { Confidence::Doubtful };
    let mut sections = Vec::from(rules::sections(sources)?);
    sections.extend(is_lost.then(|| quotes::section(sources, least)));
    sections.extend([
        questions::section(sources)?,
        notes::section(sources)?,
        imported::section(sources, true)?,
    ]);
    sections.extend(is_lost.then(|| files::section(sources)));
    Ok(sections)
}

impl<'a> Sources<'a> {
    fn gather(workspace: &'a Workspace, request: &'a Request) -> Result<Self> {
        let (ledger, here) = (&workspace.ledger, Here::of(workspace));
        let pinned = Selection { among: Among::Pinned, oldest_first: true, ..Selection::default() };
        let session = match &request.occasion {
            Occasion::New => None,
            Occasion::Cleared(session) => Some(session),
            Occasion::Resumed | Occasion::Compacted => workspace.session.as_ref(),
        };

        let thread =
            session.map(|session| ledger.recent_thread(session)).transpose()?.unwrap_or_default();
        let candidates = Candidates::of(ledger, &thread)?;
        let holding = candidates.holding();
        // Behind, the latest summary on record is not the one that the context has.
        let audit = match request.occasion {
            Occasion::Compacted if !request.is_behind => {
                candidates.latest_audit(ledger, &thread)?
            }
            _ => None,
        };
        let unswept = if session.is_none() { handoff::unswept(workspace, false)? } else { None };
        let sources = Self {
            workspace,
            here,
            request,
            already_read: request
                .clients
                .iter()
                .map(|client| AlreadyRead::by(*client, &workspace.project))
                .collect(),
            thread,
            holding,
            audit,
            handoffs: Vec::new(),
            unswept,
            pinned: here.items(&pinned)?,
            branches: here.branch_names()?,
            now: Time::now(),
        };
        Ok(Self { handoffs: opening::handoffs(&sources)?, ..sources })
    }

    fn of_session(&self, kinds: &[Kind]) -> Result<Vec<Item>> {
        let Some(session) = self.session() else { return Ok(Vec::new()) };
        let among = Among::Session(session);
        let own = Selection { kinds, among, limit: Some(layout::MANY), ..Selection::default() };
        // A session's work moves with it from branch to branch.
        let mut items = self.here.unended(&own)?;
        // A rule quoted from the conversation ends with the correction that replaced it.
        let holding: HashSet<_> = self.holding.iter().map(|item| item.id).collect();
        items.retain(|item| item.message.is_none() || holding.contains(&item.id));
        Ok(items)
    }

    /// The blocks of the summarisers that had this session's guess before them.
    fn blocks_after(&self, guess: &Item) -> impl Iterator<Item = &str> {
        let is_own = guess.session.as_deref() == self.session()
            || self.holding.iter().any(|held| held.id == guess.id);
        let later = self.thread.compactions.iter().filter(move |compaction| {
            is_own && precedes(guess.session.as_deref(), guess.line, guess.at, compaction)
        });
        later.filter_map(|compaction| block_of(compaction.summary.as_deref()?))
    }

    /// Whether the agent has the item from a file that its client reads.
    fn is_already_read(&self, item: &Item) -> bool {
        let clients = &self.already_read;
        clients.iter().any(|client| client.says(item))
            || !clients.is_empty() && clients.iter().all(|client| client.has_source_of(item))
    }

    /// The title carries today's date, so only an older item needs its own. The rules that a model
    /// worded go without: there are dozens, and `ledger rules` has their dates.
    fn line(&self, item: &Item) -> Line {
        let date = Some(item.at.date()).filter(|date| *date != self.now.date());
        let date = date.filter(|_| !(item.kind.is_rule() && item.is_paraphrased()));
        let from = if item.amended_by().is_some() { "details from" } else { "from" };
        let sender = item
            .synced_from
            .as_deref()
            .or(item.origin_file())
            .map(|name| format!("{from} {}", clip(name, NAME_CHARS)));
        let caveat = wording::caveats(item);
        let tag = sender.into_iter().chain(date).chain(caveat).collect::<Vec<_>>().join(", ");
        let tag = if tag.is_empty() { tag } else { format!(" [{tag}]") };
        Line { text: format!("{}{tag}", labelled(item, WIDTH)), ids: vec![item.id] }
    }

    fn session(&self) -> Option<&str> {
        Some(self.thread.session.as_str()).filter(|session| !session.is_empty())
    }

    /// Whether the context has lost the conversation; a resumed one still has it.
    fn has_lost_the_conversation(&self) -> bool {
        matches!(self.request.occasion, Occasion::Cleared(_) | Occasion::Compacted)
    }

    /// Whether the item comes from a session that is running beside this one, or did.
    fn is_parallel(&self, item: &Item) -> Result<bool> {
        let ledger = &self.workspace.ledger;
        let Some(author) = &item.session else { return Ok(false) };
        let began = ledger.session(&self.thread.session)?.map_or(self.now, |own| own.first_at);
        let ended_after = |author: &Session| author.ended_at.is_some_and(|ended| ended > began);
        Ok(ledger
            .session(author)?
            .is_some_and(|author| author.outlasts(began, self.now) || ended_after(&author)))
    }

    fn units(&self) -> impl Iterator<Item = &Unit> {
        self.audit.iter().flat_map(|audit| &audit.units)
    }

    fn kept(&self) -> Kept<'_> {
        Kept::by(self.audit.as_ref())
    }
}

fn notice(sources: &Sources, brief: &Brief, headline: Option<String>) -> String {
    let size = counted(length(&brief.text), "character");
    let handed: HashSet<_> = brief.ids.iter().collect();
    let dropped = sources.units().filter(|unit| {
        unit.verdict.is_loss()
            && !unit.is_remark()
            && (unit.guess.is_none() || handed.contains(&unit.id))
    });
    let (restored, left): (Vec<_>, Vec<_>) = dropped.partition(|unit| handed.contains(&unit.id));
    let kinds = UnitKind::ALL.into_iter().filter_map(|kind| {
        let count = restored.iter().filter(|unit| unit.kind == kind).count();
        (count > 0).then(|| counted(count, &kind.to_string()))
    });
    let kinds = kinds.collect::<Vec<_>>().join(", ");
    match headline {
        _ if !kinds.is_empty() => {
            let rest =
                if left.is_empty() { String::new() } else { format!(", not {} more", left.len()) };
            let is_certain = restored.iter().all(|unit| unit.is_certain());
            let dropped = if is_certain { "dropped" } else { "may have dropped" };
            format!(
                "ledger: the summary {dropped} {kinds}; restored them{rest} ({size}). `ledger audit` shows which."
            )
        }
        Some(headline) => format!("ledger: {headline} ({size})"),
        None => format!("ledger: handed over {} ({size})", counted(handed.len(), "note")),
    }
}
