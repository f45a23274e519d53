//! The one list of remarks: what RESUME.md, the notepad and session files add to people's words.
//!
//! Writers fill a remark in, and readers pass over whatever fits its form, so that none is ever
//! read back as something that a person said.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use strum::VariantArray;

use crate::model::Item;
use crate::text::inline;

#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum Remark {
    /// How many lines had no room, and the command that shows them.
    More,
    /// How many notes a section of the notepad leaves out.
    NotShown,
    /// The id of a note that is shortened, then its caveats.
    InFull,
    SenderLine,
    SenderTag,
    /// One of an item's caveats.
    Caveat,
    /// How long ago the next step was stated.
    Age,
    /// The branch of a handoff that is not this branch's.
    OtherBranch,
}

impl Remark {
    /// `{}` stands for any text, and `{#}` for a text that starts with a digit. A form with a space
    /// at either end is a tag, which goes inside a line. The others are whole lines.
    fn form(self) -> &'static str {
        match self {
            Self::More => "{#} more: ledger {}",
            Self::NotShown => "{} not shown: `ledger query` finds older ones and other branches'.",
            Self::InFull => "In full: ledger show {}",
            Self::SenderLine => "Synced from: {}",
            Self::SenderTag => " [synced from {}]",
            Self::Caveat => " [ledger: {}]",
            Self::Age => " (as of {#} ago)",
            Self::OtherBranch => "This work is on {}, not here. ",
        }
    }

    /// The remark with one value for each of its gaps.
    pub fn with(self, values: &[&str]) -> String {
        // A bracket in a value would end its tag early.
        let value = |value: &&str| inline(value).replace('[', "(").replace(']', ")");
        let form = self.form().replace("{#}", "{}");
        let values = values.iter().map(value).chain([String::new()]);
        form.split("{}").zip(values).map(|(words, value)| format!("{words}{value}")).collect()
    }

    fn is_tag(self) -> bool {
        self.form() != self.form().trim()
    }

    fn pattern(self) -> String {
        let gaps = |form: String| form.replace(r"\{\#\}", "[0-9].*?").replace(r"\{\}", ".+?");
        gaps(regex::escape(self.form()))
    }
}

/// The tags that close an item's line: who sent it, and its caveats.
pub fn tags(item: &Item) -> String {
    let sender = item.synced_from.iter().map(|name| Remark::SenderTag.with(&[name]));
    sender.chain(item.caveats.iter().map(|caveat| Remark::Caveat.with(&[caveat]))).collect()
}

/// The tag for a next step that was stated `3 turns ago`, or nothing for a current one.
pub fn age(stale: Option<&str>) -> String {
    stale.map(|ago| Remark::Age.with(&[ago.trim_end_matches(" ago")])).unwrap_or_default()
}

/// Whether a line is all ours, in any letter case and with or without a bullet.
pub fn is_remark(line: &str) -> bool {
    static LINES: LazyLock<Regex> =
        LazyLock::new(|| compiled(format!("^(?:- )?(?:{})$", any_of(false).to_lowercase())));
    LINES.is_match(&line.trim().to_lowercase())
}

pub fn without_tags(text: &str) -> Cow<'_, str> {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| compiled(any_of(true)));
    TAGS.replace_all(text, "")
}

/// The id that an [`InFull`](Remark::InFull) line gives.
pub fn id_in_full(line: &str) -> Option<&str> {
    line.strip_prefix(Remark::InFull.form().trim_end_matches("{}"))?.split(' ').next()
}

fn any_of(tags: bool) -> String {
    let remarks = Remark::VARIANTS.iter().filter(|remark| remark.is_tag() == tags);
    remarks.map(|remark| remark.pattern()).collect::<Vec<_>>().join("|")
}

fn compiled(pattern: String) -> Regex {
    Regex::new(&pattern).expect("every form is escaped")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_remark_is_known_when_it_is_read_back() {
        for remark in Remark::VARIANTS {
            let gaps = remark.form().matches('{').count();
            let written = remark.with(&["3 of [Zoë's] (old)", "files"][..gaps]);
            match remark.is_tag() {
                true => assert_eq!(without_tags(&format!("a{written}b")), "ab", "{remark:?}"),
                false => assert!(is_remark(&written), "{remark:?}"),
            }
        }
    }

    #[test]
    fn a_persons_like_words_stay() {
        for line in ["Read more: ledger docs", "Deploy (as of Monday)", "Use it [synced]"] {
            assert!(!is_remark(line) && without_tags(line) == line, "{line}");
        }
    }
}
