//! A keystroke in `browse`: from the key to the end of the screen that answers it.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rexpect::session::{PtySession, spawn_command};

use crate::dice::Dice;
use crate::project::{LEDGER, Project};
use crate::prose::word;
use crate::table::Table;
use crate::{RUNS, Result, expect};

/// The browser ends each screen by showing the cursor.
const END_OF_SCREEN: &str = "\x1b[?25h";

pub fn keys(table: &mut Table, project: &Project) -> Result<()> {
    let mut command =
        project.command("sh", &["-c", "stty cols 80 rows 24; exec \"$0\" browse", LEDGER], "")?;
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
    let (mut browser, mut dice) = (spawn_command(command, None)?, Dice::new(4));
    press(&mut browser, "")?;
    for _ in 0..RUNS / 4 {
        for letter in [200, 2000].map(|ranks| word(100 + dice.below(ranks))).join(" ").chars() {
            table.add("browse, a letter typed", press(&mut browser, &letter.to_string())?);
        }
        table.add("browse, the next row", press(&mut browser, "\x1b[B")?);
        press(&mut browser, "\x15")?;
        for tab in ["sessions", "rules", "questions", "search"] {
            table.add(&format!("browse, to the tab of {tab}"), press(&mut browser, "\t")?);
        }
    }
    Ok(())
}

/// The library's own waiting sleeps for longer than a keystroke takes.
fn press(browser: &mut PtySession, key: &str) -> Result<Duration> {
    let (start, mut drawn) = (Instant::now(), String::new());
    browser.send(key)?;
    browser.flush()?;
    while !drawn.ends_with(END_OF_SCREEN) {
        match browser.try_read() {
            Some(byte) => drawn.push(byte),
            None => std::thread::sleep(Duration::from_micros(100)),
        }
        expect(start.elapsed().as_secs() < 60, "the browser answers")?;
    }
    Ok(start.elapsed())
}
