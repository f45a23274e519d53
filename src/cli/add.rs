use super::Context;
use super::output::item_line;
use crate::clients;
use crate::error::Result;
use crate::gate;
use crate::model::{By, Details, Draft, Kind, Tier, parse_name};

/// Record one decision, constraint, question or other item
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ledger add decision \"Queue events in Postgres\" --why \"The host offers no Redis\"
  ledger add constraint \"Never push without asking\" --ask \"git push\" --global")]
pub struct Args {
    /// constraint, feedback, decision, note or setup, which last; or task, blocker, question,
    /// failed, worked, fact or untried
    #[arg(value_parser = parse_name::<Kind>)]
    kind: Kind,
    /// What it says
    text: String,
    /// For an agent: the person's exact words in this session, which make the item theirs
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    quote: Option<String>,
    /// The reason; required for `failed`
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
    /// An alternative that was turned down; repeat for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    rejected: Vec<String>,
    /// What shows it; required for `worked`
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    evidence: Option<String>,
    /// Another word that someone might use for it, or against it; repeat for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    cue: Vec<String>,
    /// Stop an agent once with this rule, at a call such as `npm install`, `edit generated/**` or
    /// `git commit on main`; repeat for more, or clear with `none`
    #[arg(long, value_name = "PATTERN")]
    before: Vec<String>,
    /// Ask you each time, at a call that cannot be undone, such as `git push`; repeat for more, or
    /// clear with `none`
    #[arg(long, value_name = "PATTERN")]
    ask: Vec<String>,
    /// A file that it is about; repeat for more
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,
    /// The folder that it applies to [default: the whole project]
    #[arg(long, value_name = "DIR")]
    scope: Option<String>,
    /// priority, working or scratch [default: by kind]
    #[arg(long, value_parser = parse_name::<Tier>)]
    tier: Option<Tier>,
    /// An earlier item that this replaces; repeat for more
    #[arg(long, value_name = "ID")]
    supersedes: Vec<String>,
    /// person or agent [default: agent in an agent's shell, else person]
    #[arg(long, value_name = "WHO", value_parser = parse_name::<By>)]
    by: Option<By>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    // People do not quote themselves, so `--quote` means an agent even if its client names no
    // session.
    let by_hand = clients::current_session().is_none() && args.quote.is_none();
    let typist = if by_hand { By::Person } else { By::Agent };
    let draft = Draft {
        details: Details {
            why: args.why.unwrap_or_default(),
            rejected: args.rejected,
            evidence: args.evidence.unwrap_or_default(),
            files: args.file,
            cues: args.cue,
            before: args.before,
            ask: args.ask,
            ..Details::default()
        },
        by: args.by.unwrap_or(typist),
        quote: args.quote.unwrap_or_default(),
        tier: args.tier,
        scope: args.scope.unwrap_or_default(),
        supersedes: args.supersedes,
        ..Draft::new(args.kind, args.text)
    };
    let added = context.local().with_app(|app| {
        if context.global {
            return gate::add_global(app, &draft, by_hand);
        }
        let speaker = gate::speaker_of(app, &draft, by_hand)?;
        app.write(&draft.supersedes, |writer| gate::add(writer, &draft, &speaker))
    })?;
    let (item, verb) = (&added.stated.item, added.stated.effect.verb());
    context.print(item, || item_line(verb, item) + &added.remarks)
}
