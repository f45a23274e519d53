//! The way into the global ledger. What gets in here binds every project, so it has to be the
//! person's beyond doubt: typed by them, or their own sentence, which speaks of all projects.

use super::add::Added;
use super::{Doubt, Quote, Speaker, add, speaker_of};
use crate::app::App;
use crate::clients;
use crate::detect::{Gist, Relation};
use crate::error::{Error, Result};
use crate::items::record::{self, Effect};
use crate::items::{self, lookup, upkeep};
use crate::model::{By, Details, Draft, Item, Status};
use crate::project::Project;
use crate::text::phrases::Phrases;
use crate::text::words::words;
use crate::workspace::Writer;

const QUOTE_HINT: &str = "as `quote`, give the person's words for the rule together with those that \
    say it is for all projects. Otherwise leave out `global`: they can make it global with \
    `ledger pin --global ID`";

/// How people say that a rule is for all their projects. A way that is missing here only means
/// that they make the rule global by hand.
static ALL_PROJECTS: Phrases = Phrases::new(
    "all projects, all repos, all repositories, all codebases, \
     any project, any repo, any repository, any codebase, any projects, any repos, \
     every project, every repo, every repository, every codebase, \
     across projects, across repos, across repositories, global rule, global rules, \
     todos proyectos, cualquier proyecto, todos projetos, qualquer projeto, tous projets, \
     tutti progetti, allen projekten, alle projekte, jedem projekt, \
     всех проектах, всех проектов, любом проекте, всех репозиториях, \
     所有项目, 任何项目, 每个项目, 所有仓库, すべてのプロジェクト, 全プロジェクト",
);

/// Words that may stand inside those phrases, as in "all of my projects".
static IN_BETWEEN: Phrases = Phrases::new(
    "of, my, our, the, other, los, mis, os, meus, les, mes, i, miei, meinen, meine, моих",
);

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

/// An agent misled by a repository's text could attach any rule to a real quote, or make a rule of
/// a passing request. So the rule is the person's whole sentence, which must speak of all projects,
/// and nothing that the agent wrote is shown with it.
fn in_their_words(draft: &Draft, quote: &Quote) -> Result<Draft> {
    let text = quote.sentences.clone();
    let mut said = words(&text);
    said.retain(|word| !IN_BETWEEN.has(word));
    if !ALL_PROJECTS.occurs_in(&said) {
        return Err(Error::input("the person's quote does not say that it is for all projects")
            .hint(QUOTE_HINT));
    }
    let Details { why, mut files, cues, before, ask, .. } = draft.details.clone();
    let gave_why = quote.details_among(&draft.details).iter().any(|name| name == "why");
    let why = if gave_why { why } else { String::new() };
    files.retain(|file| text.contains(file.as_str()));
    let details = Details { why, files, cues, before, ask, ..Details::default() };
    Ok(Draft { text, details, tier: None, ..draft.clone() })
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
