//! From what someone typed to what is to be forgotten. The workspace's own session plays no part.

use crate::error::{Error, Fault, Result};
use crate::items::lookup;
use crate::model::search::Filter;
use crate::model::{Body, Fact, Id, Message, Session, Time};
use crate::text::clip;
use crate::workspace::Workspace;

pub enum Target {
    /// An item, a guess, a message, a compaction or a sweep; or what is forgotten already.
    One(Id),
    /// The last reply of a live transcript, which is not a fact yet.
    Early(Message),
    Session(String),
    /// Every message and summary from before then.
    Before(Time),
}

impl Target {
    /// An id, or a session's name in full: a slip in an id must not cost a whole session.
    pub fn named(workspace: &Workspace, typed: &str) -> Result<Self> {
        let (ledger, typed) = (&workspace.ledger, typed.trim());

        let is_session =
            ledger.session(typed)?.is_some() || ledger.is_forgotten(Session::id(typed))?;
        match (Self::with_id(workspace, typed), is_session) {
            (Err(error), _) if error.fault != Fault::Input => Err(error),
            (Err(_), true) => Ok(Self::Session(typed.to_owned())),
            (Ok(_), true) => {
                Err(Error::input(format!("{typed} is both a session and the start of an id"))
                    .hint("give more of the id"))
            }
            (Ok(target), false) => Ok(target),
            (Err(error), false) => {
                let sessions = ledger.sessions(Time(i64::MIN))?;
                let meant = sessions
                    .iter()
                    .find(|session| !typed.is_empty() && session.name.starts_with(typed));
                Err(match meant {
                    Some(Session { name, .. }) => Error::input(format!(
                        "{typed} is only the start of a session's name"
                    ))
                    .hint(format!(
                        "to erase the whole session, name it in full: {}",
                        clip(name, 100)
                    )),
                    None => error,
                })
            }
        }
    }

    fn with_id(workspace: &Workspace, typed: &str) -> Result<Self> {
        let (ledger, range) = (&workspace.ledger, Id::starting_with(typed)?);
        if ledger.ids_in(&range)?.is_empty() {
            match early_messages(workspace)?
                .into_iter()
                .find(|copy| range.contains(&copy.id))
                .map(|copy| copy.body)
            {
                Some(Body::Message(reply)) if reply.line.is_some() => {
                    return Ok(Self::Early(reply));
                }
                Some(_) => {
                    return Err(Error::input(format!("{typed} has not reached its transcript yet"))
                        .hint("try again after the session's next turn, with the id that `ledger query` then shows"));
                }
                None => {}
            }
            if let Some(id) = ledger.forgotten_in(&range)? {
                return Ok(Self::One(id));
            }
        }
        lookup::id(workspace, typed).map(Self::One)
    }
}

/// The messages that wait for their transcripts, each under the id that it is shown with.
pub(super) fn early_messages(workspace: &Workspace) -> Result<Vec<Fact>> {
    let all = workspace.ledger.early_messages(&Filter::default(), i32::MAX as usize)?;
    Ok(all
        .into_iter()
        .map(|copy| Fact { id: copy.id, at: copy.at, body: Body::Message(copy.body) })
        .collect())
}
