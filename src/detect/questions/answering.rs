//! Judges whether something that the person said answers a question.
//!
//! Closing a question wrongly is the worst error, so the further a message is from the question,
//! the more plainly it has to name the subject.

use std::collections::BTreeSet;

use super::phrases::{EVERY, REFERS_BACK};
use super::question::{Nature, Question};
use super::response::{Response, Stance};

/// A message with more words than this about its subject shares some with any question.
const BRIEF_WORDS: usize = 20;

/// A question with no more words than this about its subject gives a reply little to repeat.
const SHORT_WORDS: usize = 4;

/// The shares of a text's words that count as some of it and as most of it.
const SOME: f64 = 0.25;
const MOST: f64 = 0.5;

/// Where a message stands to a question.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Distance {
    /// It is the next thing said.
    Next,
    /// It is the person's first word since, but the agent has carried on.
    Overtaken,
    /// Only talk about the question lies between, and nothing else has been asked.
    Near,
    Far,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// With the words that answer it.
    Answers(String),
    /// On the subject, but settling nothing that words alone can see.
    Discusses,
    PutsOff,
    Ignores,
}

/// A verdict for each of the questions that one message asked.
pub fn judge(response: &Response, questions: &[Question], distance: Distance) -> Vec<Verdict> {
    if distance == Distance::Next && questions.len() > 1 && !response.numbered.is_empty() {
        return judge_by_number(response, questions);
    }
    let named: Vec<_> = questions.iter().map(|q| names(response, q, questions, distance)).collect();
    // Words with no subject go to what was asked last, never to its neighbours.
    let last = questions.len().checked_sub(1).filter(|_| !named.contains(&true));
    // Someone who goes through several questions gives each no more than a clause.
    let goes_through = distance == Distance::Next && last.is_none();
    let has_clause = |question: &Question| {
        let is_about =
            |clause| share(own_words(clause, &question.subject, questions), clause) >= MOST;
        goes_through && response.clauses.iter().any(is_about)
    };
    let is_put_off = |question: &Question| !question.subject.is_disjoint(&response.put_off);
    let puts_off_some = questions.len() > 1 && questions.iter().any(is_put_off);
    let verdict = |(index, question): (usize, &Question)| {
        let is_meant = last == Some(index) || response.opening.has(&EVERY);
        let is_named = named[index] || has_clause(question);
        match response.stance {
            _ if puts_off_some && is_put_off(question) => Verdict::PutsOff,
            Stance::Defers if !puts_off_some => Verdict::PutsOff,
            _ if is_named || (is_meant && settles(response, question, distance)) => {
                Verdict::Answers(response.text.clone())
            }
            Stance::TurnsAside => Verdict::Ignores,
            // "Why?" and "are you sure?" have no subject but the one at hand.
            Stance::Inquires if response.mentions.len() <= 1 => Verdict::Discusses,
            _ if response.mentions.is_disjoint(&question.topic) => Verdict::Ignores,
            _ => Verdict::Discusses,
        }
    };
    questions.iter().enumerate().map(verdict).collect()
}

fn judge_by_number(response: &Response, questions: &[Question]) -> Vec<Verdict> {
    let has_numbers = questions.iter().any(|question| question.number.is_some());
    let verdict = |(place, question): (u64, &Question)| {
        let number = if has_numbers { question.number } else { Some(place) };
        let Some((_, part)) = response.numbered.iter().find(|part| Some(part.0) == number) else {
            return Verdict::Ignores;
        };
        match Response::read(part).stance {
            Stance::Defers => Verdict::PutsOff,
            Stance::Inquires => Verdict::Discusses,
            _ => Verdict::Answers(part.clone()),
        }
    };
    (1..).zip(questions).map(verdict).collect()
}

/// Whether it states something about the question's own subject, or about one of its options.
fn names(response: &Response, question: &Question, all: &[Question], distance: Distance) -> bool {
    if distance != Distance::Next && response.mentions.len() > BRIEF_WORDS {
        return false;
    }
    let covers = |subject: &BTreeSet<String>| {
        let shared = own_words(&response.states, subject, all);
        let (of_question, of_message) = (share(shared, subject), share(shared, &response.states));
        match (response.stance, distance) {
            (Stance::Command, Distance::Far) => of_message >= MOST && of_question >= MOST,
            (Stance::Command, _) => of_message >= MOST,
            (Stance::Decides, Distance::Far) => {
                of_message >= MOST || (shared > 1 && of_message >= SOME)
            }
            (Stance::Decides, _) => shared > 0,
            (Stance::TurnsAside, _) | (_, Distance::Far) => {
                of_question >= MOST && of_message >= if shared > 1 { SOME } else { MOST }
            }
            // One word in common is chance, unless it is most of what either says.
            _ if shared == 1 => of_question.max(of_message) >= MOST,
            _ => of_question + of_message >= MOST,
        }
    };
    covers(&question.subject) || question.choices.iter().any(covers)
}

/// How many words were said of a subject. One that two questions share cannot tell which is meant.
fn own_words(said: &BTreeSet<String>, subject: &BTreeSet<String>, all: &[Question]) -> usize {
    let is_own = |word: &&String| all.iter().filter(|q| q.subject.contains(*word)).count() < 2;
    said.intersection(subject).filter(is_own).count()
}

/// Whether it answers by its place alone, as "yes" and "the second" do.
fn settles(response: &Response, question: &Question, distance: Distance) -> bool {
    let on_topic = response.states.intersection(&question.topic).count();
    let of_message = share(on_topic, &response.states);
    let refers_back =
        || question.subject.len() <= SHORT_WORDS && response.opening.opens_with(&REFERS_BACK);
    match (response.stance, distance) {
        (_, Distance::Far | Distance::Overtaken) | (Stance::Command, _) => false,
        _ if question.nature == Nature::Invitation => true,
        (Stance::Defers | Stance::Inquires | Stance::TurnsAside, _) => false,
        (Stance::Decides, _) => true,
        _ if question.is_fork && response.picks() => true,
        (stance, Distance::Near) => {
            // In the course of a talk, "can you check…?" asks for more to go on.
            let proposes = stance == Stance::Proposes && !response.opening.is_question;
            proposes && on_topic > 1 && of_message >= MOST
        }
        _ if response.nods && response.opening.is_empty() => !question.is_fork,
        (stance, _) => match question.nature {
            // "All there" reports on nothing but what was asked for.
            Nature::Request if response.mentions.is_empty() => true,
            Nature::Request => response.nods || on_topic > 0 || refers_back(),
            // A counter-proposal answers an offer, but a remark on it does not.
            Nature::Offer | Nature::Chore if stance == Stance::States => of_message > MOST,
            // Nor does a remark on the rest of the message say yes or no.
            _ if stance == Stance::States && !question.is_fork => refers_back(),
            _ => (on_topic > 1 && of_message >= SOME) || of_message >= MOST || refers_back(),
        },
    }
}

fn share(count: usize, of: &BTreeSet<String>) -> f64 {
    count as f64 / of.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::super::asked;
    use super::*;

    const DROP: &str = "Should I drop the old orders table?";
    const STORE: &str = "Which store do you want for the cache?\n1. Redis\n2. SQLite";
    const TWO: &str = "Two questions:\n1. Keep the polling job?\n2. Rename the billing crate?";

    fn answered(message: &str, reply: &str, distance: Distance) -> Vec<bool> {
        let verdicts = judge(&Response::read(reply), &asked(message), distance);
        verdicts.iter().map(|verdict| matches!(verdict, Verdict::Answers(_))).collect()
    }

    #[test]
    fn a_reply_that_addresses_it_answers() {
        for (message, replies) in [
            (
                DROP,
                &["yes", "Hmm. No.", "ok", "👍", "go ahead", "keep the old table", "nah, leave it"]
                    [..],
            ),
            (STORE, &["2", "the second", "first one", "option 1", "sqlite", "let's go with Redis"]),
            (STORE, &["2 sounds right for now", "1 makes more sense to me"]),
            (DROP, &["yes, but first take a backup"]),
            ("It crashed on start. What did the console show?", &["a crash in the font loader"]),
            ("Can you check that both keys are set?", &["they are"]),
            ("Want me to commit this?", &["/commit"]),
            ("¿Quieres que borre la tabla antigua?", &["sí", "Sí, hazlo", "no", "vale", "dale"]),
            ("要我把旧表删掉吗？", &["好", "可以", "不用了", "删掉吧"]),
            ("缓存用哪个？\n1. Redis\n2. SQLite", &["第二个", "选1", "用redis"]),
            ("古いテーブルを削除しますか？", &["はい", "お願いします", "削除して"]),
        ] {
            for reply in replies {
                assert_eq!(answered(message, reply, Distance::Next), [true], "{message} {reply}");
            }
        }
    }

    #[test]
    fn any_other_reply_leaves_it_open() {
        let anywhere = [
            "Fix the typo in the README",
            "the login test is red, fix it",
            "ok, now update the changelog",
            "no tests cover the parser, add some",
            "add 2 more retries to the uploader",
            "not sure yet",
            "yeah, let me think about it",
            "why?",
            "thanks",
            "continue",
            "/compact",
        ];
        for (message, replies) in [
            (DROP, &anywhere[..]),
            (STORE, &anywhere),
            (
                DROP,
                &[
                    "what is in the old orders table?",
                    "The old table is tricky. I'll decide later.",
                ],
            ),
            (DROP, &["sort the table of contents in the guide"]),
            (
                STORE,
                &["ok", "2 is slow", "how fast is Redis", "the cache store: I have to ask my team"],
            ),
            ("¿Quieres que borre la tabla antigua?", &["no sé", "si falla el test, arréglalo"]),
            ("要我把旧表删掉吗？", &["旧表的事以后再说", "好像登录坏了", "旧表里有什么？"]),
            ("古いテーブルを削除しますか？", &["テーブルは後で考えます", "ログインを直して"]),
        ] {
            for reply in replies {
                assert_eq!(answered(message, reply, Distance::Next), [false], "{message} {reply}");
            }
        }
    }

    #[test]
    fn talk_about_the_same_message_is_no_answer() {
        let report = "The export job retries on timeouts and logs each failed batch.";
        for (asks, reply, distance) in [
            ("Move on to billing?", "more failed batches", Distance::Next),
            ("Thoughts?", "The export job logs timeouts. Who reads those?", Distance::Next),
            ("Shall I ship it?", "we should also log export timeouts", Distance::Next),
            ("Shall I ship it?", "can you list the failed export batches?", Distance::Near),
            ("Shall I ship it?", "let's discuss it", Distance::Next),
            ("Shall I ship it?", "before we do, rerun the export job", Distance::Next),
        ] {
            assert_eq!(answered(&format!("{report} {asks}"), reply, distance), [false], "{reply}");
        }
    }

    #[test]
    fn an_answer_leaves_its_neighbour_open() {
        for (reply, expected) in [
            ("1. no 2. later", [true, false]),
            ("2: yes", [false, true]),
            ("yes, keep polling", [true, false]),
            ("Keep the polling job. What would the billing crate be called?", [true, false]),
            ("Keep the polling job. Not sure about the billing crate.", [true, false]),
            ("keep polling, and the crate can wait", [true, false]),
            ("yes to both", [true, true]),
            ("keep the polling job for the nightly reports, and skip renaming", [true, true]),
        ] {
            assert_eq!(answered(TWO, reply, Distance::Next), expected, "{reply}");
        }
    }

    #[test]
    fn from_afar_only_the_subject_counts() {
        for distance in [Distance::Overtaken, Distance::Far] {
            assert_eq!(answered(DROP, "yes", distance), [false]);
            assert_eq!(answered(DROP, "add an index to the users table", distance), [false]);
            assert_eq!(answered(DROP, "and do drop that old table", distance), [true]);
        }
    }
}
