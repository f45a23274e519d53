//! Any first line as a search, or a reply, and the rest as a stored text: search, the word rules
//! and redaction.

#![no_main]

use ledger_fuzz::assert_inert;
use session_ledger::detect::{self, Statement, Summary};
use session_ledger::model::{Id, Message, Recorded, Role, Thread, Time};
use session_ledger::text::search::{Snippet, Terms};
use session_ledger::text::terms::tokens;
use session_ledger::text::{clean, clip, length};

const SECRET: &str = "Zq7Lm2Xv9Rt4Bn6Kp1Wd8Hs3";

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (typed, text) = input.split_once('\n').unwrap_or((input, input));
    let stored = clean(text);
    assert_inert(&stored);
    assert_eq!(clean(&stored), stored, "cleaning again would rename the item");
    let with_secret = clean(&format!("{typed}\n\u{7}\nghp_{SECRET} {text}"));
    assert!(input.contains(SECRET) || !with_secret.contains(SECRET));

    let width = 4 + input.len() % 80;
    assert!(length(&clip(&stored, width)) <= width);
    for terms in [Terms::new(typed), Terms::loose(typed)] {
        // Tokens are put between quotes in the index's own query language.
        let spellings = terms.list.iter().flat_map(|term| {
            assert!(!term.phrase.is_empty());
            term.phrase.iter().chain(&term.joined).chain(&term.prefix)
        });
        spellings.for_each(|token| assert!(!token.is_empty() && !token.contains(['"', ' '])));
        assert!(terms.find(&stored).into_iter().all(|(place, _)| stored.get(place).is_some()));
        let snippet = Snippet::new(&stored, &terms, width).marked(str::to_owned);
        assert!(!snippet.contains(char::is_control));
        terms.are_literally_in(&stored);
    }
    assert!(!tokens(&stored).contains('"'));

    // Each is a reply and a prompt in turn, so that an answer is judged from near and from far.
    let texts = [&stored, &clean(typed), &stored, &stored, &clean(typed), &clean(typed)];
    let message = |(role, text): (Role, &String)| Recorded {
        id: Id::of("message", text),
        at: Time::default(),
        body: Message { role, text: text.clone(), ..Message::default() },
    };
    let turns = [Role::Reply, Role::Prompt].into_iter().cycle().zip(texts);
    let thread = Thread { messages: turns.map(message).collect(), ..Thread::default() };
    detect::guesses(&thread).iter().for_each(|guess| assert_inert(&guess.identity.text));
    detect::answered(typed, &stored);
    let (summary, said) = (Summary::new(&stored), Statement::new(typed));
    for finding in [summary.statement(&said), summary.question(&said), summary.file(typed, &[])] {
        assert!(finding.evidence.is_none_or(|evidence| stored.contains(evidence)));
    }
});
