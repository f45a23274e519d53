//! What word rules find in a conversation. Guesses are rebuilt at will; only facts last.

use super::{By, Confidence, Details, Id, Identity, Item, Kind, Standing, Status, Tier, Time};

/// A question that the assistant asked, or a standing instruction that the person gave.
///
/// It has the id of the item that it would be, so acting on it turns it into that item.
#[derive(Debug, Clone, PartialEq)]
pub struct Guess {
    /// A question, or for an instruction a constraint. The text is quoted from the message.
    pub identity: Identity,
    /// `why` holds the context that the quote needs to make sense on its own.
    pub details: Details,
    pub confidence: Confidence,
    pub session: String,
    pub branch: Option<String>,
    /// The message that holds the quote; none while only a hook has seen it.
    pub message: Option<Id>,
    pub line: Option<u64>,
    pub at: Time,
    pub status: Status,
    pub answer: Option<String>,
    /// When the later message that answered or replaced it was sent.
    pub ended_at: Option<Time>,
}

impl Guess {
    pub fn to_item(&self) -> Item {
        let is_question = self.identity.kind == Kind::Question;
        Item {
            id: self.identity.id(),
            kind: self.identity.kind,
            text: self.identity.text.clone(),
            details: self.details.clone(),
            scope: String::new(),
            by: if is_question { By::Agent } else { By::Person },
            reasons_by: Default::default(),
            later: None,
            sources: Vec::new(),
            tier: Tier::Working,
            supersedes: Vec::new(),
            status: self.status,
            standing: Standing::by(self.status),
            caveats: Vec::new(),
            global: false,
            answer: self.answer.clone(),
            until: None,
            at: self.at,
            last_at: self.at,
            session: Some(self.session.clone()),
            branch: self.branch.clone(),
            author: None,
            synced_from: None,
            seen: 1,
            sessions: u32::from(!is_question),
            quote: None,
            pinned: false,
            message: self.message,
            line: self.line,
            guess: Some(self.confidence),
            listed: None,
        }
    }
}
