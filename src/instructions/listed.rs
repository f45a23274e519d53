//! The rules in a Markdown file of instructions, which also describes the project.
//!
//! Every point of a list is a rule, in any language, unless it plainly describes. Prose and table
//! rows count only where they give an order in English.

use crate::text::phrases::Phrases;
use crate::text::words::words;
use crate::text::{inline, length};
use crate::views::notes::outline::{self, Point};
use crate::views::notes::{is_placeholder, split_at_dash, struck};

/// A longer paragraph explains, and is no single rule.
const PARAGRAPH_CHARS: usize = 300;

/// A longer line above a list is not repeated before each point.
const LEAD_IN_CHARS: usize = 80;

/// Lists nested deeper than this stay part of the point above them.
const DEEPEST: usize = 3;

static ORDERS: Phrases = Phrases::new(
    "never, always, must, do not, don t, avoid, prefer, forbidden, make sure, only use, should",
);
static OPENING_ORDERS: Phrases = Phrases::new("use, run, keep, ask, write, follow, no");

/// In a heading, these say that what follows describes.
static DESCRIPTIONS: Phrases = Phrases::new(
    "overview, about, introduction, stack, technologies, structure, layout, architecture, \
     directories, key files, features, commands, scripts, roadmap, todo, changelog, status, \
     contents, links, references, resources, examples, glossary, environment variables",
);

/// In a heading or above a list, these only announce rules.
static ANNOUNCEMENTS: Phrases = Phrases::new(
    "rule, rules, guidelines, conventions, constraints, principles, standards, practices, \
     instructions, requirements, following, these, important, notes, dos, do s",
);

/// Above a list, these negate its points: "Commit secrets" under "Never" is a prohibition.
static PROHIBITIONS: Phrases = Phrases::new(
    "never, not, no, don t, don ts, donts, avoid, forbidden, prohibited, banned, disallowed, \
     anti patterns, antipatterns, mistakes, pitfalls, bad, wrong, off limits, ask first, approval, \
     nunca, não, evitar, prohibido, proibido, jamais, pas, interdit, éviter, nie, niemals, nicht, \
     verboten, vermeiden, mai, vietato, не, нельзя, никогда, запрещено",
);

/// The same, in scripts that put no spaces between words.
const PROHIBITING_SIGNS: [&str; 12] =
    ["❌", "🚫", "⛔", "禁止", "严禁", "不要", "避免", "ない", "NG", "금지", "하지 ", "말 것"];

#[derive(Debug, PartialEq)]
pub struct Listed {
    pub text: String,
    /// What is nested below it.
    pub details: String,
}

/// What stands above a list.
#[derive(Clone, Default)]
struct Above {
    /// The words that each point needs before it to make sense.
    lead_in: String,
    is_description: bool,
}

/// With `is_all`, descriptions and prose are taken too.
pub fn read(text: &str, is_all: bool) -> Vec<Listed> {
    let (mut found, mut headings) = (Vec::new(), Vec::<(usize, Above)>::new());
    for section in outline::sections(&outline::tidy(&text.replace('\t', "    "))) {
        headings.retain(|(level, _)| (1..section.level).contains(level));
        let outer = headings.last().map(|(_, above)| above.clone()).unwrap_or_default();
        // The title of the file is about all of it.
        let is_title = section.level == 1 && headings.is_empty() && !prohibits(&section.title);
        let above = if is_title { outer } else { outer.under(&plain(&section.title)) };
        read_points(&outline::points(&without_code(&section.body)), &above, is_all, 0, &mut found);
        headings.push((section.level, above));
    }
    found
}

/// A code block that is not indented belongs to no point. A divider takes its place, so that the lines
/// on either side of it stay apart.
fn without_code(body: &str) -> String {
    let mut is_code = false;
    let shown = |line| {
        let is_fence = ["```", "~~~"].iter().any(|fence| str::starts_with(line, fence));
        is_code ^= is_fence;
        if is_fence { Some("\n<hr>\n") } else { (!is_code).then_some(line) }
    };
    body.lines().filter_map(shown).collect::<Vec<_>>().join("\n")
}

fn read_points(
    points: &[Point],
    outer: &Above,
    is_all: bool,
    depth: usize,
    found: &mut Vec<Listed>,
) {
    let mut above = outer.clone();
    for (at, point) in points.iter().enumerate() {
        let Point::Item(item) = point else {
            let text = point.text();
            let last_line = plain(text.lines().last().unwrap_or_default());
            let is_label = last_line.ends_with([':', '：']) || is_label(&last_line);
            let opens_list = is_label && matches!(points.get(at + 1), Some(Point::Item(_)));
            above = if opens_list { outer.under(&last_line) } else { outer.clone() };
            let rest =
                if opens_list { text.rsplit_once('\n').unwrap_or_default().0 } else { &text };
            found.extend(in_prose(rest, is_all).iter().filter_map(|text| outer.rule(text, "")));
            continue;
        };
        let parts = outline::points(item);
        let [Point::Prose(own), nested @ ..] = &parts[..] else { continue };
        let (text, code) = own.split_once("\n\n").unwrap_or((own, ""));
        let text = plain(text);
        // A whole sentence before the colon is the rule, and the points below only explain it.
        let is_group = text.ends_with([':', '：']) && !text.contains(". ") || is_label(&text);
        if is_group && depth < DEEPEST && matches!(nested.first(), Some(Point::Item(_))) {
            read_points(nested, &above.under(&text), is_all, depth + 1, found);
        } else if is_all
            || is_order(&text)
            || prohibits(&above.lead_in)
            || !above.is_description && !is_definition(&text)
        {
            let below = [code.to_owned()].into_iter().chain(nested.iter().map(Point::text));
            found.extend(above.rule(&text, below.collect::<Vec<_>>().join("\n").trim()));
        }
    }
}

impl Above {
    /// The context for the points below a nested heading or label.
    fn under(&self, label: &str) -> Self {
        let (said, bare) = (words(label), label.trim_end_matches([':', '：', ' ']));
        let announces =
            ANNOUNCEMENTS.occurs_in(&said) || ["do", "always"].contains(&&*said.join(" "));
        let is_needed =
            prohibits(label) || bare != label && !announces && length(bare) <= LEAD_IN_CHARS;
        let own = if is_needed { format!("{bare}: ") } else { String::new() };
        Self {
            lead_in: format!("{}{own}", self.lead_in),
            is_description: !announces
                && !prohibits(label)
                && (self.is_description || DESCRIPTIONS.occurs_in(&said)),
        }
    }

    fn rule(&self, text: &str, details: &str) -> Option<Listed> {
        let is_task = ["[ ]", "[x]", "[X]"].iter().any(|mark| text.starts_with(mark));
        let is_empty = !text.contains(char::is_alphanumeric) || is_placeholder(text);
        if is_task || is_empty || struck::is_all(text) {
            return None;
        }
        // "Do not push" needs no "Never" before it.
        let is_repeated = prohibits(&self.lead_in) && PROHIBITIONS.opening(&words(text)).is_some();
        let lead_in = if is_repeated { "" } else { &self.lead_in };
        Some(Listed {
            text: format!("{lead_in}{}", struck::left(text)),
            details: details.to_owned(),
        })
    }
}

/// A paragraph, or each of its lines where every one is a sentence.
fn in_prose(paragraph: &str, is_all: bool) -> Vec<String> {
    let prose = paragraph.split("\n\n").next().unwrap_or_default();
    if prose.starts_with(['<', '@']) || prose.starts_with("```") || prose.starts_with("~~~") {
        return Vec::new();
    }
    let are_sentences = prose.lines().all(|line| line.ends_with(['.', '!', '。']));
    let parts = if are_sentences { prose.lines().map(plain).collect() } else { vec![plain(prose)] };
    let is_rule =
        |text: &String| is_order(text) && length(text) <= PARAGRAPH_CHARS && !text.ends_with(':');
    parts.into_iter().filter(|text| is_all || is_rule(text)).collect()
}

/// On one line, with no bold type or quotation marks of Markdown. Code is left as it is.
fn plain(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(|line| line.trim_start_matches(['>', ' '])).collect();
    let text = inline(&lines.join(" "));
    let unbolded = |(at, part): (usize, &str)| match at % 2 == 0 && !part.contains("**/") {
        true => part.replace("**", ""),
        false => part.to_owned(),
    };
    text.split('`').enumerate().map(unbolded).collect::<Vec<_>>().join("`")
}

fn is_order(text: &str) -> bool {
    let said = words(text);
    ORDERS.occurs_in(&said) || OPENING_ORDERS.opening(&said).is_some()
}

fn prohibits(label: &str) -> bool {
    let said = words(label);
    let has_sign = |sign: &&str| match sign.is_ascii() {
        true => label.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == *sign),
        false => label.contains(sign),
    };
    // "Dos and don'ts" are of both sorts, and each says which it is.
    let is_mixed = said.first().is_some_and(|word| word == "dos" || word == "do")
        && said.contains(&"and".to_owned());
    !is_mixed && (PROHIBITIONS.occurs_in(&said) || PROHIBITING_SIGNS.iter().any(has_sign))
}

/// A few words that name a group, such as "Code quality".
fn is_label(text: &str) -> bool {
    text.split(' ').count() <= 3
        && !text.ends_with(['.', '。'])
        && (!is_order(text) || words(text).len() <= 2 && prohibits(text))
}

/// A name or a link, alone or with what it is: "`src/api` - the handlers".
fn is_definition(text: &str) -> bool {
    let name = split_at_dash(text).or(text.split_once(": ")).map_or(text, |(name, _)| name);
    let is_code = name.starts_with('`') && name.ends_with('`');
    is_code
        || name.starts_with('[') && name.ends_with(')')
        || name.starts_with('@') && !name.contains(' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_told_from_descriptions_and_keep_their_sense() {
        for (text, expected) in [
            (
                "- Keep cents\n* Wrap at\n  80 columns\n\n```\n- code\n```",
                &["Keep cents", "Wrap at 80 columns"][..],
            ),
            (
                "## Tech stack\n### Server\n- Rust\n- Never add Go\n## Style\n1. Tabs",
                &["Never add Go", "Tabs"],
            ),
            ("- `src/` - the code\n- [Guide](a.md)\n- [ ] Ship it\n- ~~Use npm~~", &[]),
            (
                "## Do not\n- Commit secrets\n- Never push",
                &["Do not: Commit secrets", "Never push"],
            ),
            ("**Never**\n- Push\n\n**Always:**\n- Test", &["Never: Push", "Test"]),
            ("## 禁止事項\n- 直接プッシュ", &["禁止事項: 直接プッシュ"]),
            ("## Dos and don'ts\n- Test first", &["Test first"]),
            (
                "In the app folder:\n\n- Log in JSON\n\nFollow these rules:\n- Be brief",
                &["In the app folder: Log in JSON", "Be brief"],
            ),
            (
                "1. Packages\n   - **Only** use uv\n2. Never touch:\n\t- `gen/**`",
                &["Only use uv", "Never touch: `gen/**`"],
            ),
            ("- Avoid sleeps. Instead:\n  - Wait for events", &["Avoid sleeps. Instead:"]),
            (
                "This is a shop.\n\nAlways use pnpm.\nIt is fast.\n\n<!-- - Never -->",
                &["Always use pnpm."],
            ),
            (
                "| Rule | Instead |\n|-|-|\n| Do not mock | Use a fake |\n| Shop | A site |",
                &["Do not mock — Use a fake"],
            ),
        ] {
            let texts: Vec<_> = read(text, false).into_iter().map(|rule| rule.text).collect();
            assert_eq!(texts, expected, "{text}");
        }
    }
}
