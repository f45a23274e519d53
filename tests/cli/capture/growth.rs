//! Transcripts that grow, lag, get replaced, or are huge.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use super::{field, ingest, recorded, select};
use crate::support::transcript::Transcript;
use crate::support::{Sandbox, seeded};

/// Words that do not say whether they close the turn.
fn open_words(transcript: &mut Transcript, is_codex: bool, words: &str) {
    match is_codex {
        true => transcript.event(json!({"type": "agent_message", "message": words})),
        false => transcript.assistant(json!([{"type": "text", "text": words}]), Value::Null),
    };
}

fn waiting(sandbox: &Sandbox) -> Vec<String> {
    select(sandbox, "SELECT concat(body ->> 'line', ' ', body ->> 'text') FROM early")
}

fn everything(sandbox: &Sandbox) -> Vec<String> {
    select(
        sandbox,
        "SELECT concat(hex(hash), at, body) FROM fact UNION SELECT concat(at, body) FROM early
         UNION SELECT tasks FROM task_list UNION SELECT concat_ws(' ', session, hex(hash), status, at,
             confidence, said_in, branch, hex(message), line, ended_at, text, details, answer) FROM guess
         ORDER BY 1",
    )
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn reading_in_pieces_gives_the_same_ledger_as_at_once(
        is_codex: bool,
        steps in prop::collection::vec(0..10_u8, 5..30),
        cuts in prop::collection::vec(any::<Index>(), 1..10),
    ) {
        let mut transcript = if is_codex { Transcript::codex("s1", "/far") } else { Transcript::claude("s1", "/far") };
        transcript.prompt("Never touch the 缓存.");
        for (n, step) in steps.iter().enumerate() {
            let words = format!("Shall I drop table é{n}?");
            let todos = json!({"todos": [{"content": words}]});
            let queue = |operation| json!({"type": "queue-operation", "operation": operation, "content": "Wait"});
            match step {
                0 => _ = transcript.prompt(&format!("Always use tabs in f{n}.")),
                1 => _ = transcript.reply(&words),
                2 => _ = transcript.write(&format!("f{}.rs", n % 3)),
                3 => _ = transcript.compaction(&words),
                4 => _ = transcript.ask(&words, &["yes"], Some("no")),
                5 => _ = transcript.tool("TodoWrite", todos, json!({})),
                6 => _ = transcript.row(queue("enqueue")).row(queue("remove")),
                _ => open_words(&mut transcript, is_codex, &words),
            }
        }
        let (bytes, whole, pieces) = (transcript.text().into_bytes(), Sandbox::new(), Sandbox::new());
        ingest(&whole, &whole.write("s1.jsonl", &bytes));
        let mut ends: Vec<_> = cuts.iter().map(|cut| cut.index(bytes.len())).collect();
        ends.sort();
        for end in ends.into_iter().chain([bytes.len() - 1, bytes.len()]) {
            prop_assert_eq!(&ingest(&pieces, &pieces.write("s1.jsonl", &bytes[..end]))["damaged"], 0);
        }
        prop_assert_eq!(everything(&pieces), everything(&whole));
    }
}

#[test]
fn trailing_words_wait_until_it_is_clear_what_they_are() {
    let (sandbox, mut transcript) = (Sandbox::new(), Transcript::claude("s1", "/far"));
    open_words(&mut transcript, false, "Let me look");
    ingest(&sandbox, &transcript.save(&sandbox.home));
    assert_eq!((waiting(&sandbox), recorded(&sandbox)), (vec!["1 Let me look".into()], vec![]));

    ingest(&sandbox, &transcript.write("a.rs").save(&sandbox.home));
    assert!(waiting(&sandbox).is_empty());

    open_words(&mut transcript, false, "All done");
    let path = transcript.save(&sandbox.home);
    ingest(&sandbox, &path);
    let an_hour_ago = SystemTime::now() - Duration::from_secs(3600);
    File::options().write(true).open(&path).unwrap().set_modified(an_hour_ago).unwrap();
    ingest(&sandbox, &path);
    assert!(waiting(&sandbox).is_empty());
    assert_eq!(recorded(&sandbox), ["write: a.rs", "reply: All done"]);
}

#[test]
fn only_new_bytes_are_read_unless_the_file_was_replaced() {
    let (sandbox, mut transcript) = (Sandbox::new(), Transcript::claude("s1", "/far"));
    let path = transcript.prompt("First").save(&sandbox.home);
    File::options().append(true).open(&path).unwrap().write_all(b"damage\n").unwrap();
    assert_eq!(ingest(&sandbox, &path)["damaged"], 1);
    File::options().append(true).open(&path).unwrap().write_all(b"\n").unwrap();
    assert_eq!(ingest(&sandbox, &path)["damaged"], 0);

    ingest(&sandbox, &transcript.prompt("In a longer file").save(&sandbox.home));
    fs::write(&path, Transcript::claude("s2", "/far").prompt("In a shorter one").text()).unwrap();
    ingest(&sandbox, &path);
    assert_eq!(
        field(&sandbox, "message", "text"),
        ["First", "In a longer file", "In a shorter one"]
    );
}

#[test]
fn a_long_session_is_read_across_batches() {
    let (sandbox, mut transcript) = (Sandbox::new(), Transcript::claude("s1", "/far"));
    (0..600).for_each(|n| _ = transcript.write(&format!("{n}.rs")));
    assert_eq!(ingest(&sandbox, &transcript.save(&sandbox.home))["writes"], 600);
}

#[test]
fn huge_lines_add_a_bounded_amount_and_stop_nothing() {
    let (sandbox, mut transcript) = (Sandbox::new(), Transcript::claude("s1", "/far"));
    let image = json!({"type": "image", "source": {"data": "IMAGE"}});
    transcript
        .prompt("Start PASTE end")
        .user(json!([image, {"type": "text", "text": "See"}]), json!({}))
        .reply("Seen");
    let text = transcript
        .text()
        .replace("PASTE", &"paste ".repeat(500_000))
        .replace("IMAGE", &"A".repeat(20 << 20));
    assert_eq!(ingest(&sandbox, &sandbox.write("../t.jsonl", text))["damaged"], 0);
    let [paste, rest @ ..] = &field(&sandbox, "message", "text")[..] else { panic!() };
    assert!(paste.starts_with("Start") && paste.ends_with("end") && paste.len() < 33_000);
    assert_eq!(rest, ["See", "Seen"]);
    assert!(fs::metadata(sandbox.database()).unwrap().len() < 1 << 20);
}

#[test]
fn secrets_are_nowhere_at_any_point_of_the_reading() {
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let words = format!("Use {secret} now");
    let (mut claude, mut codex) =
        (Transcript::claude("s1", "/far"), Transcript::codex("s2", "/far"));
    claude.row(json!({"type": "queue-operation", "operation": "enqueue", "content": words}));
    claude.tool("TodoWrite", json!({"todos": [{"content": words}]}), json!({}));
    let sandbox = Sandbox::new();
    for (transcript, is_codex) in [(&mut claude, false), (&mut codex, true)] {
        transcript
            .prompt(&words)
            .write(&secret)
            .ask(&words, &[&words], Some(&words))
            .compaction(&words);
        open_words(transcript, is_codex, &words);
        let mut so_far = String::new();
        for line in transcript.text().split_inclusive('\n') {
            so_far += line;
            let path = sandbox.write("t.jsonl", &so_far);
            ingest(&sandbox, &path);
            assert!(
                sandbox.files_holding(&secret).iter().all(|file| *file == path),
                "after {line}"
            );
        }
    }
    assert_eq!(field(&sandbox, "compaction", "summary"), ["Use [redacted] now"; 2]);
}
