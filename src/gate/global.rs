//! The way into the global ledger. What gets in here binds every project, so it has to be the
//! person's beyond doubt: typed by them, or in the words of a checked quote.

use super::add::Added;
use super::{Doubt, Quote, Speaker, add, speaker_of};
use crate::app::App;
use crate::clients;
use crate::detect::{Claim, Gist, Relation};
use crate::error::{Error, Result};
use crate::items::record::{self, Effect};
use crate::items::{self, lookup, upkeep};
use crate::model::{By, Details, Draft, Item, Status};
use crate::project::Project;
use crate::text::words::{subject, words};
use crate::workspace::Writer;

const QUOTE_HINT: &str = "give the person's whole sentence as `quote` and keep the rule to their \
    words, or leave out `global` to record it for this project";

/// Fails if an agent is running the command.
pub fn require_person() -> Result<()> {
    match clients::current_session() {
        None => Ok(()),
        Some(_) => Err(Error::input("only the person can do that to their global rules").hint(
            "ask them to run it in a terminal of their own; a rule that they have just stated \
             can be added with `ledger add --global --quote`",
        )),
    }
}

/// `project` is where the rule was said.
pub fn add_global(project: &App, draft: &Draft, by_hand: bool) -> Result<Added> {
    check_fits(draft)?;
    let speaker = speaker_of(project, draft, by_hand)?;
    let draft = match &speaker {
        Speaker::Typist => Draft { tier: None, ..draft.clone() },
        Speaker::Quoted(quote) => in_their_words(draft, quote)?,
        unproven => {
            let doubt = unproven.doubt().unwrap_or(Doubt::Unquoted);
            let message = format!("only the person sets a rule for all projects, and {doubt}");
            return Err(Error::input(message).hint(QUOTE_HINT));
        }
    };
    let mut added = write(project, |writer| {
        if !by_hand {
            check_replaced(writer, &draft)?;
        }
        add(writer, &draft, &speaker)
    })?;
    let rule = &mut added.stated.item;
    rule.global = true;
    if added.stated.effect == Effect::Saved {
        let remarks = added.remarks.replace("`ledger delete ", "`ledger delete --global ");
        added.remarks = format!("It holds in every project.\n{remarks}");
    }
    Ok(added)
}

/// Copies project rules to the global ledger. The originals stay, since the team may share them.
pub fn pin_global(project: &App, ids: &[String]) -> Result<Vec<Item>> {
    require_person()?;
    let copy = |typed: &String| {
        let Item { kind, text, details, scope, .. } = lookup::item(project, typed)?;
        let draft = Draft { details, scope, by: By::Person, ..Draft::new(kind, text) };
        check_fits(&draft).and(Ok(draft))
    };
    let drafts = ids.iter().map(copy).collect::<Result<Vec<_>>>()?;
    write(project, |writer| {
        let add = |draft| Ok(Item { global: true, ..items::add(writer, draft)?.item });
        drafts.iter().map(add).collect()
    })
}

/// Takes back [`pin_global`].
pub fn unpin_global(project: &App, rule: &Item) -> Result<()> {
    write(project, |writer| {
        record::mark(writer, &lookup::item(writer, &rule.id.hex())?, Status::Deleted).map(drop)
    })
}

fn write<T>(project: &App, edit: impl Fn(&Writer) -> Result<T>) -> Result<T> {
    let mut global = App::open(Project::global()?, project.session.clone(), project.caller)?;
    let outcome = global.write(&[], edit);
    global.take_warnings().into_iter().for_each(|warning| project.warn(warning));
    outcome
}

fn check_fits(draft: &Draft) -> Result<()> {
    if !draft.kind.is_rule() {
        return Err(Error::input(format!(
            "only a rule can be global, and this is a {}",
            draft.kind
        ))
        .hint("state it as a constraint, or as feedback"));
    }
    if !draft.scope.is_empty() {
        return Err(Error::input("a rule for one folder cannot be global")
            .hint("add it without a scope, or keep it in this project"));
    }
    Ok(())
}

/// An agent misled by a repository's text could attach any rule to a real quote. So the rule must
/// say no more than the quote, and reasons that the agent supplied are left out.
fn in_their_words(draft: &Draft, quote: &Quote) -> Result<Draft> {
    let said = format!("{}\n{}", quote.words, quote.question.as_deref().unwrap_or_default());
    if says_more(&draft.text, &said) {
        return Err(Error::input(
            "a rule for all projects cannot say more than the person's quote does",
        )
        .hint(QUOTE_HINT));
    }
    let Details { why, files, cues, before, ask, .. } = draft.details.clone();
    let gave_why = quote.details_among(&draft.details).iter().any(|name| name == "why");
    let why = if gave_why { why } else { String::new() };
    let details = Details { why, files, cues, before, ask, ..Details::default() };
    Ok(Draft { details, tier: None, ..draft.clone() })
}

/// A rewording may add one subject word, but no path or command, and must keep the sense.
fn says_more(text: &str, said: &str) -> bool {
    let theirs = subject(said);
    let is_code =
        |word: &&str| word.trim_end_matches(['.', ':']).contains(['.', '/', '`', '$', ':', '|']);
    let (all, typed) = (words(text), words(said));
    subject(text).difference(&theirs).count() > 1
        || text.split_whitespace().filter(is_code).any(|word| !subject(word).is_subset(&theirs))
        || 2 * all.iter().filter(|word| !typed.contains(word)).count() > all.len()
        || Claim::new(text).contradicts(&Claim::new(said))
}

/// Stops an agent from using a quote on one subject to end a global rule on another.
fn check_replaced(writer: &Writer, draft: &Draft) -> Result<()> {
    let new = Gist::new(&draft.text, &[]);
    for typed in &draft.supersedes {
        let old = lookup::item(writer, typed)?;
        if new.compare(&upkeep::gist(&old)) == Relation::Different {
            return Err(Error::input(format!("{} is about something else", old.id))
                .hint(format!("the person can end it with `ledger delete --global {}`", old.id)));
        }
    }
    Ok(())
}
