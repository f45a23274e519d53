//! Finds what a turn's closing message asks of the person.

use super::options;
use super::phrases::{
    ADDRESS, ALTERNATIVE, ANNOUNCEMENT, BESIDES, CONDITION, INVERSION, OFFER, OPEN_ENDED, OR_ELSE,
    PLEASANTRY, READY, REQUEST, WHEN_YOU, WILLING, YES_OR_NO, YOUR_CHOICE,
};
use super::question::Question;
use super::wording::{Wording, subject};
use crate::detect::sentences::{Block, Shape, blocks};
use crate::text::{clip, length};

/// An offer comes last; this many characters may still follow it, as a plan or a sign-off.
const CLOSING_CHARS: usize = 600;

/// The most that is quoted of what led up to a question.
const CONTEXT_CHARS: usize = 200;

/// A question with this many words about its subject needs no context from another paragraph.
const SELF_CONTAINED_WORDS: usize = 10;

/// Context with fewer words about its subject ("Good catch.") explains nothing.
const TELLING_WORDS: usize = 3;

/// Nobody is asked more at once; a longer run is a questionnaire that the assistant wrote.
const MOST_QUESTIONS: usize = 20;

/// A question with more paragraphs than this after it is not waiting for anyone.
const MOST_BLOCKS: usize = 100;

/// The questions of a message, in order. Those of one paragraph count as one, unless a word such
/// as "also" sets them apart.
pub fn asked(message: &str) -> Vec<Question> {
    let mut blocks = blocks(message);
    blocks.drain(..blocks.len().saturating_sub(MOST_BLOCKS));
    let mut following = size(&blocks);
    let mut is_announced = false;
    let mut options_end = 0;
    let mut questions: Vec<Question> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        following -= size(&blocks[index..=index]);
        // Options are not questions of their own, whatever marks they end in.
        if index < options_end {
            continue;
        }
        let spot = Spot::new(&blocks, index, following, is_announced);
        for mut question in spot.questions() {
            if !spot.options_below().is_empty() {
                options_end = index + 1 + spot.list.len();
            }
            let goes_on = block.depth == 0 && Wording::of(&question.text).opens_with(&OR_ELSE);
            if let Some(first_half) = questions.pop_if(|last| goes_on && last.number.is_none()) {
                question = first_half.or(question);
            }
            questions.retain(|earlier| !earlier.leads_up_to(&question));
            questions.push(question);
        }
        if block.depth == 0 {
            is_announced = announces(block);
        }
    }
    questions.drain(..questions.len().saturating_sub(MOST_QUESTIONS));
    if !questions.is_empty() {
        let topic = subject(message);
        questions.iter_mut().for_each(|question| question.topic.clone_from(&topic));
    }
    questions
}

fn size(blocks: &[Block]) -> usize {
    blocks.iter().flat_map(|block| &block.sentences).map(|sentence| length(sentence)).sum()
}

/// The block's last sentence, if it ends in a colon.
fn lead_in(block: &Block) -> Option<&String> {
    block.sentences.last().filter(|last| last.ends_with([':', '：']))
}

fn announces(block: &Block) -> bool {
    let title = block.sentences.first().filter(|_| block.shape == Shape::Heading);
    title.or(lead_in(block)).is_some_and(|words| Wording::of(words).has(&ANNOUNCEMENT))
}

/// A block and its place in the message.
struct Spot<'a> {
    blocks: &'a [Block],
    index: usize,
    block: &'a Block,
    /// All that belongs to the list right below it.
    list: &'a [Block],
    /// Characters of prose after it and its list.
    following: usize,
    /// Whether it comes under words such as "Two questions:".
    is_announced: bool,
}

impl<'a> Spot<'a> {
    fn new(blocks: &'a [Block], index: usize, following: usize, is_announced: bool) -> Self {
        let (block, below) = (&blocks[index], &blocks[index + 1..]);
        let list = &below[..below.iter().take_while(|inner| inner.depth > block.depth).count()];
        Self { blocks, index, block, list, following: following - size(list), is_announced }
    }

    fn questions(&self) -> Vec<Question> {
        let Block { shape, sentences, .. } = self.block;
        let asks = |at: &usize| *shape != Shape::Heading && self.asks(*at);
        let asking: Vec<_> = (0..sentences.len()).filter(asks).collect();
        let goes_on = |_: &usize, next: &usize| {
            self.block.depth > 0 || !Wording::of(&sentences[*next]).opens_with(&BESIDES)
        };
        let question =
            |run: &[usize]| self.question(run[0], run[run.len() - 1], run.last() == asking.last());
        asking.chunk_by(goes_on).map(question).collect()
    }

    /// The sentences from `first` to `last`. A list below the block belongs to its final question.
    fn question(&self, first: usize, last: usize, is_final: bool) -> Question {
        let Block { shape, sentences, .. } = self.block;
        let text = sentences[first..=last].join(" ");
        let mut options = if is_final { self.options_below() } else { Vec::new() };
        if options.is_empty() {
            options = options::referred_to(&text, self.blocks, self.index);
        }
        let mut question = Question::new(&text, options);
        if let Shape::Item(number) = shape {
            question.number = *number;
        }
        if first > 0 || question.subject.len() < SELF_CONTAINED_WORDS {
            question.context = self.context(first);
        }
        question
    }

    /// Whether one of the block's sentences waits for the person.
    fn asks(&self, at: usize) -> bool {
        let sentence = &self.block.sentences[at];
        let is_closing = self.following <= CLOSING_CHARS;
        // Most sentences of a long message end here, before any word is looked at.
        if !is_closing && !Wording::ends_as_question(sentence) {
            return false;
        }
        // A question mark in brackets is an aside's, so the rest must ask by itself.
        let outside = before_asking_aside(sentence);
        let wording = Wording::of(outside.unwrap_or(sentence));
        let is_last = at + 1 == self.block.sentences.len();
        let asks = if wording.is_question {
            // "Why? Because…" is rhetorical, and so is a question that the message goes on from.
            let is_answered = self.block.sentences.get(at + 1).is_some_and(|next| {
                wording.has(&OPEN_ENDED) || Wording::of(next).opens_with(&YES_OR_NO)
            });
            let ends_message = !is_answered && (self.following == 0 || self.is_in_closing_list());
            ends_message || self.is_announced || wording.has(&ADDRESS)
        } else {
            let ends_in_list = is_last && !self.list.is_empty() && lead_in(self.block).is_some();
            let may_ask = ends_in_list || outside.is_some();
            is_closing && (waits(&wording) || (may_ask && wording.has(&INVERSION)))
        };
        asks && (!wording.has(&PLEASANTRY) || wording.has(&OR_ELSE))
    }

    fn is_in_closing_list(&self) -> bool {
        let is_asking_item = |block: &Block| {
            block.depth > 0 && block.sentences.last().is_some_and(|s| Wording::ends_as_question(s))
        };
        self.blocks[self.index..].iter().all(is_asking_item)
    }

    fn options_below(&self) -> Vec<String> {
        let own = Wording::of(&self.block.sentences.join(" "));
        // After "Want me to do it? The steps:" comes a plan, and after "Two questions:" questions.
        let is_unfinished =
            lead_in(self.block).is_some() && self.asks(self.block.sentences.len() - 1);
        let is_choice = own.has(&OPEN_ENDED) || own.has(&ALTERNATIVE) || is_unfinished;
        if is_choice && !announces(self.block) {
            options::listed(self.list, self.block.depth)
        } else {
            Vec::new()
        }
    }

    /// The sentences before it in its paragraph, or else an earlier paragraph, or else the opening.
    fn context(&self, first: usize) -> String {
        let earlier = self.blocks[..self.index].iter().rev();
        let whole =
            earlier.filter(|block| block.shape == Shape::Paragraph && lead_in(block).is_none());
        let mut candidates = std::iter::once(&self.block.sentences[..first])
            .chain(whole.map(|block| &block.sentences[..]))
            .chain(self.blocks[..self.index].iter().map(|block| &block.sentences[..]));
        let tells = |sentences: &&[String]| subject(&sentences.join(" ")).len() >= TELLING_WORDS;
        let sentences = candidates.find(tells).unwrap_or_default();
        let mut room = CONTEXT_CHARS;
        let fits = |s: &&String| room.checked_sub(length(s) + 1).map(|left| room = left).is_some();
        let kept = sentences.iter().rev().take_while(fits).count().max(1);
        clip(&sentences[sentences.len().saturating_sub(kept)..].join(" "), CONTEXT_CHARS)
    }
}

/// The words before the brackets, in a sentence that ends as in "(most of the team?)".
fn before_asking_aside(sentence: &str) -> Option<&str> {
    let (before, aside) = sentence.rsplit_once(['(', '（'])?;
    let ends_inside =
        aside.trim_end_matches(['.', ' ']).strip_suffix([')', '）'])?.ends_with(['?', '？']);
    (ends_inside && before.contains(char::is_alphanumeric)).then_some(before)
}

/// Whether a sentence with no question mark still waits for the person.
fn waits(wording: &Wording) -> bool {
    [&OFFER, &YOUR_CHOICE, &REQUEST].iter().any(|cues| wording.has(cues))
        || (wording.has(&CONDITION) && wording.has(&WILLING))
        || (wording.has(&WHEN_YOU) && (wording.has(&READY) || wording.has(&WILLING)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(message: &str) -> Vec<String> {
        asked(message).into_iter().map(|question| question.text).collect()
    }

    #[test]
    fn finds_the_sentence_that_waits() {
        for (before, asks) in [
            ("Moved. ", "Should I drop the old table?"),
            ("Seven are done. ", "Say the word and I'll migrate the rest."),
            ("It works. ", "If you want, I can add a retry."),
            ("Both work. ", "Let me know which region you prefer."),
            ("Green. ", "Ready to deploy when you are."),
            ("Staged. ", "I'll start the import once you approve."),
            ("Tagged. ", "The release goes out on your word."),
            ("I kept the alias. ", "If it should go, let me know and I'll remove it."),
            ("Done. ", "Keep the flag? Or remove it now?"),
            ("Ya está. ", "¿Quieres que borre la tabla antigua?"),
            ("Ya está. ", "Si quieres, puedo migrar el resto."),
            ("改好了。", "要我把旧表删掉吗？"),
            ("改好了。", "如果需要，我可以继续迁移其余文件。"),
            ("修正しました。", "古いテーブルを削除しますか。"),
            ("修正しました。", "必要であれば残りも移行します。"),
        ] {
            assert_eq!(texts(&format!("{before}{asks}")), [asks]);
        }
    }

    #[test]
    fn leaves_out_what_waits_for_nothing() {
        for message in [
            "Why did it fail? The clock was wrong.",
            "Is it thread-safe? Yes, behind a lock.",
            "Is the cache cold?\n\nIt is, so I warmed it.",
            "## Should you upgrade?\n\nAll done.",
            "```\nok = a ? b : c // do you want this?\n```",
            "> Do you want fries?\n\nThat is the prompt.",
            "The dialog now reads \"Are you sure?\"",
            "The type is `Option<T>?`",
            "Nobody who has it (do you?) will notice.",
            "It suits small teams (such as yours?)",
            "Done. Anything else?",
            "Done. Let me know if you have any questions.",
            "Use `--force` if you want to overwrite it.",
            "Listo. ¿Necesitas algo más?",
            "完成了。还有其他需要吗？",
            "完了しました。他に何かありますか？",
        ] {
            assert_eq!(texts(message), [""; 0], "{message}");
        }
    }

    #[test]
    fn options_come_from_the_list_that_it_refers_to() {
        for message in [
            "Which store?\n- Redis\n- SQLite",
            "Would you like me to use:\n1. Redis\n2. SQLite",
            "Two ways:\n\n1. Redis\n2. SQLite\n\nI lean to the first.\n\nWhich do you prefer?",
            "Two ways:\n\n- Redis\n- SQLite\n\nWhich do you prefer?",
            "### Option A: Redis\nFast.\n### Option B: SQLite\nSmall.\n\nWhat's your preference?",
        ] {
            let found = asked(message);
            assert_eq!(found.len(), 1, "{message}");
            let stores = found[0].options.iter().filter_map(|option| option.rsplit(' ').next());
            assert_eq!(stores.collect::<Vec<_>>(), ["Redis", "SQLite"], "{message}");
        }
        assert!(asked("Want me to do it? The steps:\n1. Copy\n2. Drop")[0].options.is_empty());
    }

    #[test]
    fn each_listed_question_is_its_own() {
        let message = "Two questions:\n1. Keep the flag?\n2. Rename the crate?\n\nThen I start.";
        assert_eq!(texts(message), ["Keep the flag?", "Rename the crate?"]);
        assert_eq!(texts("- Keep the flag?\n- Rename the crate?").len(), 2);
    }

    #[test]
    fn an_alternative_in_a_later_paragraph_belongs_to_its_question() {
        let message = "Shall I shorten the banner?\n\n```\nready\n```\n\nOr keep the long form?";
        assert_eq!(texts(message), ["Shall I shorten the banner? Or keep the long form?"]);
    }

    #[test]
    fn a_bare_question_keeps_what_it_is_about() {
        let found = asked("The retry loop never backs off.\n\nGood catch. Want me to fix it?");
        assert_eq!(found[0].context, "The retry loop never backs off.");
    }
}
