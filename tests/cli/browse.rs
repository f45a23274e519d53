//! `ledger browse`, in a pseudo-terminal whose screen is read back.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use rexpect::process::PtyProcess;
use rexpect::session::{PtySession, spawn_command};

use crate::support::Sandbox;
use crate::support::transcript::Transcript;
use crate::{assert_has, assert_lacks};

const DOWN: &str = "\x1b[B";
const PIN: &str = "\x10";
const CORRECT: &str = "\x05";
const DELETE: &str = "\x04";
const ANSWER: &str = "\x01";
const GUARD: &str = "\x07";
const UNDO: &str = "\x1a";
const CLEAR: &str = "\x15";

struct Terminal {
    session: PtySession,
    parser: vt100::Parser,
}

/// The screen, once the browser has listed the text.
pub fn screen_with(project: &Sandbox, text: &str) -> String {
    Terminal::open(project, 200, 24).press("", text)
}

impl Terminal {
    /// After the browser, the shell says how it ended and whether the terminal echoes again.
    fn open(project: &Sandbox, columns: u16, rows: u16) -> Self {
        let script = format!(
            "stty cols {columns} rows {rows} echo; sh -c 'echo $$ > ../pid; exec \"$0\" browse' \"$0\"
             echo exit $?; stty -a | grep -o -- '-*icanon'; echo over"
        );
        let mut command = project.program("sh", &["-c", &script, env!("CARGO_BIN_EXE_ledger")]);
        command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        let session = spawn_command(command, None).unwrap();
        let parser = vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0);
        let mut terminal = Self { session, parser };
        terminal.press("", "[Search]");
        terminal
    }

    /// The screen, once it has the text and the browser has finished drawing.
    #[track_caller]
    fn press(&mut self, keys: &str, awaited: &str) -> String {
        self.session.send(keys).unwrap();
        self.session.flush().unwrap();
        let (start, mut quiet) = (Instant::now(), 0);
        loop {
            quiet += 1;
            // Each character that it gives stands for one byte.
            while let Some(byte) = self.session.try_read() {
                self.parser.process(&[byte as u8]);
                quiet = 0;
            }
            let rows: Vec<_> = self.parser.screen().rows(0, u16::MAX).collect();
            let screen = rows.iter().map(|row| row.trim_end()).collect::<Vec<_>>().join("\n");
            if screen.contains(awaited) && quiet > 10 {
                return screen;
            }
            assert!(start.elapsed().as_secs() < 60, "{awaited:?} never came:\n{screen}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn shop() -> Sandbox {
    let project = Sandbox::new().at("2026-03-02T12:00:00Z").with_env("TERM", "xterm");
    let mut talk = Transcript::claude("5f0c2a9e-1111", &project.dir);
    talk.at("2026-03-01T09:00:00Z").prompt("Where do events wait?").reply("I would use Redis.");
    talk.prompt("The host has none").write("src/queue.rs").reply("They wait in a table now.");
    talk.save(&project.home);
    project.sweep(
        "decision: Queue events in Postgres\n  why: The host offers no Redis\n\
         constraint: 金额一律用整数，不要用浮点数，发票和退款也一样，报表里的数字也不例外\n\
         question: Keep the polling job?\n  option: keep it\n  option: remove it",
    );
    project
}

#[test]
fn each_tab_fits_80_by_24_without_colour() {
    let project = shop().with_env("NO_COLOR", "1");
    let mut terminal = Terminal::open(&project, 80, 24);
    insta::assert_snapshot!("search", terminal.press(&format!("redis{DOWN}"), "2 of 2"));
    let screen = terminal.parser.screen();
    let mut cells =
        (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
    assert!(cells.all(|cell| cell.fgcolor() == vt100::Color::Default));
    insta::assert_snapshot!("sessions", terminal.press(&format!("{CLEAR}\t"), "Reopen"));
    insta::assert_snapshot!("rules", terminal.press("\t", "[Rules]"));
    insta::assert_snapshot!("questions", terminal.press("\t", "[Questions]"));
}

#[test]
fn it_says_how_a_search_was_read() {
    let project = shop();
    let mut terminal = Terminal::open(&project, 80, 24);
    let screen = terminal.press("redis yesterday", "Read `yesterday` as 2026-03-01.");
    assert_has!(screen, "I would use Redis");
    assert_has!(terminal.press("\t", "[Sessions]"), "Read `yesterday`");
    terminal.press(&format!("{CLEAR}\"postgres events\""), "These match without the quotes.");
    assert_lacks!(terminal.press(CLEAR, "type to search"), "Read `", "without the quotes");
}

#[test]
fn changes_are_saved_at_once_and_undone_in_turn() {
    let project = shop();
    let decisions = || project.json(&["query", "--kind", "decision"]);
    let mut terminal = Terminal::open(&project, 80, 24);
    assert_has!(terminal.press(&format!("queue events{PIN}"), "Pinned"), "decision *", "unpin");
    terminal.press(&format!("{CORRECT}\x17SQLite\r"), "Corrected");
    assert_eq!(decisions()[0]["text"], "Queue events in SQLite");
    assert_eq!(decisions()[0]["why"], "The host offers no Redis");
    terminal.press(DELETE, "Deleted");
    assert!(decisions()[0].is_null());

    for change in ["Deleted", "Corrected", "Pinned"] {
        terminal.press(UNDO, &format!("Undone. {change}"));
    }
    assert_lacks!(terminal.press(UNDO, "Nothing to undo"), "decision *");
    assert_eq!(
        project.each("text", &["query", "--kind", "decision"]),
        ["Queue events in Postgres"]
    );
    assert_eq!(decisions()[0]["tier"], "priority");
}

#[test]
fn a_rules_guards_are_set_and_cleared() {
    let project = shop();
    project.add(&["constraint", "Feed the zebras first"]);
    let guards = || {
        let rule = &project.json(&["query", "zebras"])[0];
        format!("{} {}", rule["before"], rule["ask"])
    };
    let mut terminal = Terminal::open(&project, 80, 24);
    terminal.press(&format!("zebras{GUARD}*\r"), "the pattern `*`");
    terminal.press("\x15npm i, ask git push, hg push\r", "Set the guards");
    assert_eq!(guards(), r#"["npm i"] ["git push","hg push"]"#);
    terminal.press(GUARD, "Guards: before npm i, ask git push, ask hg push");
    terminal.press("\x15\r", "Set the guards");
    assert_eq!(guards(), "[] []");
    terminal.press(UNDO, "Undone");
    assert_eq!(guards(), r#"["npm i"] ["git push","hg push"]"#);
}

#[test]
fn a_rule_is_made_global_and_taken_back() {
    let project = shop();
    project.add(&["constraint", "Feed the zebras first"]);
    let global = || project.each("text", &["rules", "--global"]);
    let mut terminal = Terminal::open(&project, 80, 24);
    terminal.press("zebras\r", "^O make global");
    terminal.press("\x0f", "Made global");
    terminal.press("\x0f", "already");
    assert_eq!(global(), ["Feed the zebras first"]);
    terminal.press(UNDO, "Undone");
    assert!(global().is_empty());
}

#[test]
fn a_question_is_answered_by_number_and_a_fault_is_shown_on_screen() {
    let project = shop();
    let mut terminal = Terminal::open(&project, 80, 24);
    terminal.press(&format!("\t\t\t{ANSWER}\r"), "the answer is empty");
    terminal.press("2\r", "No open questions");
    assert_eq!(project.each("answer", &["questions", "--all"]), ["remove it"]);
    terminal.press(UNDO, "Undone");
    assert_eq!(project.each("status", &["questions"]), ["open"]);
}

#[test]
fn the_terminal_is_restored_after_any_exit() {
    let project = shop();
    for keys in ["\x1b", "\x03", ""] {
        let mut terminal = Terminal::open(&project, 80, 24);
        if keys.is_empty() {
            let kill = project.program("sh", &["-c", "kill $(cat ../pid)"]).status();
            assert!(kill.unwrap().success());
        }
        assert_has!(terminal.press(keys, "over"), "exit 0\nicanon");
        let screen = terminal.parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    }
}

#[test]
fn it_ends_with_its_terminal_even_where_hangups_are_ignored() {
    let project = shop();
    let script = r#"trap '' HUP; stty cols 80 rows 24
        (sh -c 'echo $$ > ../pid; exec "$0" browse' "$0"; touch ../over); exit"#;
    let mut command = project.program("sh", &["-c", script, env!("CARGO_BIN_EXE_ledger")]);
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
    let terminal = PtyProcess::new(command).unwrap();
    // Up to the `]` of `[Search]`.
    BufReader::new(terminal.get_file_handle().unwrap()).skip_until(b']').unwrap();
    drop(terminal);

    let (over, start) = (project.dir.join("../over"), Instant::now());
    while !over.exists() {
        if start.elapsed().as_secs() > 60 {
            project.program("sh", &["-c", "kill -9 $(cat ../pid)"]).status().unwrap();
            panic!("it outlived its terminal");
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn it_holds_nothing_while_idle_and_sees_what_others_record() {
    let project = shop();
    let mut terminal = Terminal::open(&project, 80, 24);
    project.add(&["note", "Zebras deploy on Fridays"]);
    // The last process to close the database takes its log away.
    assert!(!project.database().with_extension("db-wal").exists());
    terminal.press("zebra", "Zebras deploy");
}

#[test]
fn any_size_of_terminal_will_do() {
    let project = shop();
    for (columns, rows) in [(12, 6), (200, 50)] {
        let mut terminal = Terminal::open(&project, columns, rows);
        terminal.press("金额\r\x1b[6~", "> 金额");
        terminal.press("\x03", "over");
    }
}

#[test]
fn without_a_terminal_it_names_the_plain_commands() {
    assert_has!(Sandbox::new().refused(&["browse"]), "needs a terminal", "ledger query");
}
