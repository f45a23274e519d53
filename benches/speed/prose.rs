//! Made-up text with the sizes and word frequencies of real sessions.
//!
//! The figures were measured on 86 published transcripts, with 1,534 prompts and 260,000 words.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::dice::{Dice, Spread};

const PROMPT_CHARS: Spread = Spread { median: 70.0, sigma: 1.5 };
const REPLY_CHARS: Spread = Spread { median: 700.0, sigma: 0.8 };
const SUMMARY_CHARS: Spread = Spread { median: 12_000.0, sigma: 0.3 };

const OWN_CHARS: usize = 150;

/// The share of replies that end by asking something, and the share of those that get an answer.
const ASKING: f64 = 0.45;
const ANSWERED: f64 = 0.77;

/// The commonest words, in order. They are real, so that stop words, word rules and the keywords of
/// secrets are met as often as in real text.
const COMMON: &str = "the to and a is in it for that of with on this i we not as be are test from \
    file you if now so but all when or no tests at by can run will have branch commit one code new \
    should was only use an then which add session change fix there check still into files has after \
    error do also update just before does path state config first build same each need already two \
    case data work review main line without user because would instead set local more remote call \
    return pass key token read write name type version function value default missing current \
    existing server request cache queue retry timeout schema index lock merge parser client handler \
    migration database logging webhook flag command output failure https://example.com/docs";

/// Nearly nine words in ten are among this many, and follow Zipf's law; the rest thin out faster.
const EVERYDAY_WORDS: f64 = 2000.0;
const EVERYDAY_SHARE: f64 = 0.87;

const FILES: usize = 2000;

/// Of every twenty items in a sweep.
const KINDS: [&str; 20] = [
    "decision",
    "decision",
    "decision",
    "decision",
    "decision",
    "fact",
    "fact",
    "fact",
    "fact",
    "task",
    "task",
    "worked",
    "worked",
    "failed",
    "failed",
    "question",
    "constraint",
    "feedback",
    "note",
    "untried",
];

/// The word of that rank, the commonest being the zeroth.
pub fn word(rank: usize) -> String {
    static REAL: LazyLock<Vec<&str>> = LazyLock::new(|| COMMON.split(' ').collect());
    if let Some(word) = REAL.get(rank) {
        return (*word).to_owned();
    }
    let (consonants, vowels) = (b"bcdfghklmnprstvz", b"aiou");
    let (mut word, mut rest) = (String::new(), rank);
    while rest > 0 {
        word.extend([consonants[rest % 16], vowels[rest / 16 % 4]].map(char::from));
        rest /= 64;
    }
    word + ["n", "rt", "ck", "ment", "ling"][rank % 5]
}

fn file(number: usize) -> String {
    format!("src/{}/{}.rs", word(200 + number / 25), word(300 + number))
}

impl Dice {
    pub fn words(&mut self, count: usize) -> String {
        (0..count).map(|_| word(self.rank())).collect::<Vec<_>>().join(" ")
    }

    pub fn path(&mut self) -> String {
        file(self.below(FILES))
    }

    pub fn sentence(&mut self) -> String {
        let count = 6 + self.below(12);
        let mut sentence = self.words(count);
        sentence[..1].make_ascii_uppercase();
        if self.chance(0.15) { format!("{sentence} in `{}`.", self.path()) } else { sentence + "." }
    }

    /// The person's words after that reply. Past a sentence or two, a prompt is something pasted.
    pub fn prompt(&mut self, reply: &str) -> String {
        let size = self.size(PROMPT_CHARS);
        let opening = match reply.ends_with('?') && self.chance(ANSWERED) {
            true => "yes. ",
            false => *self.pick(&["no, ", "never ", "please ", "can you ", "", ""]),
        };
        let own = self.words(1 + size.min(OWN_CHARS) / 6);
        match size.checked_sub(OWN_CHARS) {
            Some(pasted) => format!("{opening}{own}\n```\n{}\n```", self.paragraphs(pasted)),
            None => format!("{opening}{own}"),
        }
    }

    pub fn reply(&mut self) -> String {
        let size = self.size(REPLY_CHARS);
        let text = self.paragraphs(size);
        if self.chance(ASKING) { format!("{text}\n\nWant me to {}?", self.words(10)) } else { text }
    }

    pub fn summary(&mut self) -> String {
        let size = self.size(SUMMARY_CHARS);
        self.paragraphs(size)
    }

    /// The `number`th item of a sweep, as its JSON form has it.
    pub fn item(&mut self, number: usize) -> Value {
        let kind = KINDS[number % KINDS.len()];
        let mut item = json!({ "kind": kind, "text": self.sentence() });
        match kind {
            "decision" | "failed" | "feedback" => item["why"] = self.sentence().into(),
            "worked" => item["evidence"] = self.sentence().into(),
            _ => {}
        }
        item
    }

    /// What a sweep says of where the work stands.
    pub fn handoff(&mut self, paths: &[String]) -> Value {
        let note = |path| json!({ "path": path, "status": "done", "note": self.words(6) });
        let files: Vec<_> = paths.iter().take(6).map(note).collect();
        json!({ "goal": self.words(6), "state": self.sentence(), "next": self.sentence(), "files": files })
    }

    fn paragraphs(&mut self, size: usize) -> String {
        let mut text = self.sentence();
        while text.len() + 35 < size {
            text += *self.pick(&[" ", " ", " ", "\n\n", "\n- ", "\n- ", " — "]);
            text += &self.sentence();
        }
        text
    }

    fn rank(&mut self) -> usize {
        let draw = self.fraction();
        if self.chance(EVERYDAY_SHARE) {
            (4.0 * (EVERYDAY_WORDS / 4.0).powf(draw)) as usize - 4
        } else {
            (EVERYDAY_WORDS / (1.0 - draw).powf(1.0 / 0.7)).min(1e9) as usize
        }
    }
}
