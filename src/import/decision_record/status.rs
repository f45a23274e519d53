//! Whether a decision record still holds, and which records came before and after it.

use super::leading_number;
use crate::model::Status;
use crate::text::{clip, inline};
use crate::views::notes::dates;
use crate::views::notes::outline::key;

/// Opens the reason of a record that has a status.
pub const STATUS_LABEL: &str = "Status: ";

/// What becomes of a record whose status we cannot read: it is kept, and in no view.
pub const UNKNOWN: Status = Status::Cleared;

const SUPERSEDED: &[&str] = &[
    "superseded",
    "superceded",
    "superseeded",
    "replaced",
    "obsoleted",
    "substituído",
    "substituída",
    "reemplazado",
    "reemplazada",
    "sustituido",
    "remplacé",
    "remplacée",
    "ersetzt",
    "sostituito",
];
const SUPERSEDES: &[&str] = &["supersedes", "supercedes", "superseeds", "replaces", "obsoletes"];
const RETIRED: &[&str] = &["deprecated", "obsolete", "retired", "reverted", "revoked"];
const REJECTED: &[&str] = &["rejected", "withdrawn", "declined", "abandoned", "cancelled"];
const ACCEPTED: &[&str] = &[
    "accepted",
    "approved",
    "adopted",
    "agreed",
    "decided",
    "implemented",
    "active",
    "done",
    "final",
    "complete",
    "completed",
    "current",
    "valid",
    "ratified",
    "confirmed",
    "amended",
];
/// In other languages we cannot read what follows, so these count only where they stand alone.
const ACCEPTED_ELSEWHERE: &str = "aceito aceita aceite aprovado aprovada aceptado aceptada aprobado \
    aprobada accepté acceptée approuvé approuvée adopté validé accettato accettata approvato \
    akzeptiert angenommen beschlossen entschieden geaccepteerd zaakceptowany zaakceptowano принято \
    принят прийнято 已接受 接受 已采纳 采纳 已批准 已通过 承認 承認済み 採用 採択 승인 승인됨 채택 채택됨";
const UNDECIDED: &[&str] = &[
    "proposed",
    "proposal",
    "draft",
    "pending",
    "open",
    "review",
    "discussion",
    "consideration",
    "wip",
    "progress",
    "deferred",
    "postponed",
    "undecided",
];
/// What may stand before the word that says the status: "In review", "Partly superseded".
const QUALIFIERS: &[&str] =
    &["in", "under", "work", "for", "partly", "partially", "fully", "status"];
/// Next to the verb, these leave the older record standing.
const PARTLY: &[&str] = &["partly", "partially", "partial", "part", "parts", "not", "be"];
/// What may follow a status word. Anything else makes it an adjective: "Rejected options".
const JOINS: &[&str] =
    &["by", "on", "in", "as", "because", "since", "see", "and", "por", "par", "durch", "da"];
/// What may stand between a verb and the number of a record.
const RECORD_WORDS: &[&str] = &["adr", "adrs", "record", "decision"];

/// What may stand before a status word that is about the record itself.
const LEAD_INS: &str = "this the it adr record decision document proposal is was has been now \
    later since then but and on in as of status state note info warning caution danger important \
    tip update updated accepted approved adopted implemented no longer valid current applies";

/// How one record names another.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    /// A file's name, in lower case.
    File(String),
    Number(u32),
}

#[derive(Debug, Default, PartialEq)]
pub struct RecordStatus {
    pub ended: Option<Status>,
    /// Whether it is only proposed.
    pub is_undecided: bool,
    pub predecessors: Vec<Reference>,
    pub successors: Vec<Reference>,
}

impl RecordStatus {
    /// Reads a record's reason, which works as well for one that was imported long ago.
    pub fn of(reason: &str) -> Self {
        let (status, rest) = match reason.strip_prefix(STATUS_LABEL) {
            Some(text) => text.split_once("\n\n").unwrap_or((text, "")),
            None => ("", reason),
        };
        let mut record = Self::default();
        for (number, line) in status.lines().enumerate() {
            let words = tokens(line);
            record.read_links(&words);
            if says_superseded(line) {
                record.ended = Some(Status::Superseded);
            }
            let mut plain =
                words.iter().map(String::as_str).filter(|word| !word.starts_with(char::is_numeric));
            let (first, second) = (plain.next().unwrap_or_default(), plain.next());
            if number > 0 && second.is_some_and(|word| !JOINS.contains(&word)) {
                continue;
            }
            if REJECTED.contains(&first) || (first, second) == ("not", Some("accepted")) {
                record.ended = Some(Status::Deleted);
            } else if number == 0
                && (RETIRED.contains(&first)
                    || SUPERSEDED.contains(&first) && !is_partial(&words, 0))
            {
                record.ended = Some(Status::Superseded);
            }
            let said = status_word(&words);
            record.is_undecided =
                (record.is_undecided || UNDECIDED.contains(&said)) && !ACCEPTED.contains(&said);
        }
        // Elsewhere, only a line that opens with the verb and names a record speaks of this one.
        let opens_with_verb = |line: &&str| {
            let first = line.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
            first.is_some_and(|word| is_verb(&word.to_lowercase()))
        };
        for words in rest.lines().filter(opens_with_verb).map(tokens) {
            let is_record = |word: &String| word.starts_with("adr") || word.ends_with(".md");
            if words.len() <= 3 || words.iter().any(is_record) {
                record.read_links(&words);
            }
        }
        let is_of_itself = |line: &&str| {
            let key = key(line);
            ["this adr", "this decision", "this record"].iter().any(|words| key.contains(words))
        };
        for line in rest.lines().filter(is_of_itself).filter(|line| says_superseded(line)) {
            record.ended = record.ended.or(Some(Status::Superseded));
            record.read_links(&tokens(line));
        }
        if !status.is_empty() && !record.is_undecided && !is_accepted(status) {
            record.ended = record.ended.or(Some(UNKNOWN));
        }
        // A proposal replaces nothing until it is accepted.
        let is_proposal = record.is_undecided && record.ended.is_none();
        if is_proposal || matches!(record.ended, Some(Status::Deleted | UNKNOWN)) {
            record.predecessors.clear();
        }
        record
    }

    fn read_links(&mut self, words: &[String]) {
        for (at, verb) in words.iter().enumerate().filter(|(_, word)| is_verb(word)) {
            let references =
                if is_partial(words, at) { continue } else { references(&words[at + 1..]) };
            if SUPERSEDES.contains(&verb.as_str()) {
                self.predecessors.extend(references);
            } else if !references.is_empty() {
                self.ended = Some(Status::Superseded);
                self.successors.extend(references);
            }
        }
    }
}

/// The first word of a status that is no date and no qualifier.
fn status_word(words: &[String]) -> &str {
    let mut words = words.iter().map(String::as_str);
    words
        .find(|word| !word.starts_with(char::is_numeric) && !QUALIFIERS.contains(word))
        .unwrap_or_default()
}

/// Whether a status says that the record was taken up. One that replaces others, or was replaced
/// in part, must have been.
fn is_accepted(status: &str) -> bool {
    let lines: Vec<_> = status.lines().map(|line| tokens(&without_decoration(line))).collect();
    let says_so = |words: &Vec<String>| {
        let mut words = words.iter().skip_while(|word| *word != status_word(words));
        let is_lead_in =
            |word: &String| LEAD_INS.split(' ').any(|lead| lead == word) && word != "no";
        let is_sign = |word: &String| ACCEPTED.contains(&&**word) || is_verb(word);
        words.find(|word| is_sign(word) || !is_lead_in(word)).is_some_and(is_sign)
    };
    let is_translated = |word: &String| ACCEPTED_ELSEWHERE.split(' ').any(|it| it == word);
    let is_later_accepted = lines.iter().any(|words| ACCEPTED.contains(&status_word(words)));
    lines.iter().find(|words| !words.is_empty()).is_some_and(says_so)
        || is_later_accepted
        || matches!(&lines.concat()[..], [word] if is_translated(word))
}

/// Whether a line says that the record itself no longer holds, as "Accepted (now superseded)" and
/// ":::note Deprecated" do. "ADR 3 is superseded" and "Superseded options" are about other things.
pub fn says_superseded(line: &str) -> bool {
    let words = tokens(&without_decoration(line));
    let is_ending = |word: &String| SUPERSEDED.contains(&&**word) || RETIRED.contains(&&**word);
    let Some(at) = words.iter().position(is_ending) else { return false };
    let is_year = |word: &str| word.parse().is_ok_and(|year: u32| (1990..2100).contains(&year));
    let leads_in = |word: &String| LEAD_INS.split(' ').any(|lead| lead == word) || is_year(word);
    // An empty field of a template says nothing, and nor does `deprecated: false`.
    let is_unset = |word: &str| ["", "none", "no", "n", "null", "false", "tbd"].contains(&word);
    let ends = match &words[at + 1..] {
        [] => !line.trim_end().ends_with(':'),
        [by, rest @ ..] if by == "by" => !is_unset(rest.first().map_or("", String::as_str)),
        [next, ..] => JOINS.contains(&&**next) || next == "true",
    };
    ends && words[..at].iter().all(leads_in) && !is_partial(&words, at)
}

/// The line without its dates and HTML tags; of a badge, what it shows.
fn without_decoration(line: &str) -> String {
    let shown = line.split_once("/badge/").and_then(|(_, name)| name.split('-').nth(1));
    let line = clip(shown.unwrap_or(line), 300);
    let untagged = line.split('<').enumerate().map(|(number, piece)| match piece.split_once('>') {
        Some((_, after)) if number > 0 => after,
        _ => piece,
    });
    let line = untagged.collect::<Vec<_>>().join(" ");
    let (mut plain, mut rest) = (String::new(), &*line);
    while let Some(dated) = dates::find(rest) {
        plain.extend([dated.before, " "]);
        rest = dated.after;
    }
    plain + rest
}

/// A title without the status that someone has put in it, and that status: `[superseded] Use X`,
/// `Use X (superseded by ADR 9)`, `DEPRECATED: Use X` or `Use X - Superseded`.
pub fn split_title(title: &str) -> Option<(String, &str)> {
    let bracketed = title.match_indices(['[', '(']).take(LISTED_WORDS).filter_map(|(at, open)| {
        let end = at + title[at..].find(if open == "[" { ']' } else { ')' })?;
        Some((&title[..at], &title[at + 1..end], &title[end + 1..]))
    });
    // In the middle of a title, it is about the word before it.
    let bracketed = bracketed.filter(|(before, _, after)| {
        let words = leading_number(before).map_or(*before, |(_, words)| words);
        key(words).is_empty() || key(after).is_empty()
    });
    let struck = title.strip_prefix("~~").and_then(|rest| rest.split_once("~~"));
    let struck = struck.map(|(rest, status)| (rest, status, ""));
    let opening = title.split_once(": ").map(|(status, rest)| ("", status, rest));
    let closing = [" - ", " – ", " — "].into_iter().filter_map(|dash| title.rsplit_once(dash));
    let mut places = struck
        .into_iter()
        .chain(bracketed)
        .chain(opening)
        .chain(closing.map(|(rest, status)| (rest, status, "")));
    let (before, status, after) = places.find(|(_, status, _)| says_superseded(status))?;
    Some((inline(&format!("{before} {after}")), status))
}

fn is_verb(word: &str) -> bool {
    SUPERSEDED.contains(&word) || SUPERSEDES.contains(&word)
}

fn is_partial(words: &[String], verb: usize) -> bool {
    let mut near = words.iter().take(verb + 3).skip(verb.saturating_sub(2));
    near.any(|word| PARTLY.contains(&word.as_str()))
        || words[verb..].windows(2).take(6).any(|pair| pair == ["in", "part"])
}

/// The records that are listed straight after a verb.
fn references(words: &[String]) -> Vec<Reference> {
    let is_filler = |word: &str| {
        JOINS.contains(&word) && word != "see"
            || RECORD_WORDS.contains(&word)
            || !word.ends_with(".md") && dates::find(word).is_some()
    };
    let listed = words.iter().take(LISTED_WORDS).filter(|word| !is_filler(word));
    let reference = |word: &String| match word.ends_with(".md") {
        true => Some(Reference::File(word.clone())),
        false => leading_number(word).map(|(number, _)| Reference::Number(number)),
    };
    listed.map_while(reference).collect()
}

/// How far after its verb a list of records may run.
const LISTED_WORDS: usize = 24;

/// Lower-case words, without struck-out text. A link to a file becomes that file's name, since its
/// words are another record's title and say nothing of this one.
fn tokens(line: &str) -> Vec<String> {
    let line = line.to_lowercase().split("~~").step_by(2).collect::<String>();
    let mut pieces = line.split('[');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let link =
            piece.split_once("](").and_then(|(words, rest)| Some((words, rest.split_once(')')?)));
        match link {
            Some((words, (address, after))) => {
                let file = address.split('#').next().filter(|file| file.ends_with(".md"));
                plain.extend([" ", file.unwrap_or(words), " ", after]);
            }
            None => plain.extend([" ", piece]),
        }
    }
    let token = |word: &str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        match word.rsplit('/').next().filter(|name| name.ends_with(".md")) {
            Some(name) => vec![name.to_owned()],
            None if word.contains(char::is_numeric) => vec![word.to_owned()],
            None => key(word).split_whitespace().map(str::to_owned).collect(),
        }
    };
    plain.split_whitespace().flat_map(token).collect()
}
