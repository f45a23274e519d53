//! A scratch home with a git repository in it, and the commands that run there.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::Result;
use crate::dice::Dice;

pub const LEDGER: &str = env!("CARGO_BIN_EXE_ledger");

/// Files in the repository, for git to look through.
const TRACKED_FILES: usize = 300;

#[derive(Clone)]
pub struct Project {
    pub home: PathBuf,
    pub dir: PathBuf,
    session: String,
}

/// Where everything that the benchmark makes goes.
pub fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed")
}

impl Project {
    /// It replaces the one that an earlier run left under that name.
    pub fn new(name: &str) -> Result<Self> {
        let home = scratch().join(name);
        fs::remove_dir_all(&home).ok();
        let project = Self { dir: home.join("project"), home, session: String::new() };
        let mut dice = Dice::new(0);
        for _ in 0..TRACKED_FILES {
            let file = project.dir.join(dice.path());
            fs::create_dir_all(file.parent().unwrap_or(&project.dir))?;
            fs::write(file, dice.reply())?;
        }
        fs::write(
            project.home.join(".gitconfig"),
            "[user]\nname = Bench\nemail = bench@example.com\n",
        )?;
        project.git(&["init", "-b", "main"])?;
        project.git(&["add", "."])?;
        project.git(&["commit", "-m", "Start"])?;
        project.git(&["switch", "-c", "feature/new"])?;
        Ok(project)
    }

    /// Gives the project the ledger that `write_export` describes. Making a large one takes
    /// minutes, so it is kept for as long as the day, the schema and the generator stay the same.
    pub fn load(&self, name: &str, write_export: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let today = chrono::Local::now().date_naive().to_string();
        // Claims the day's backup, which would run in the background and skew the figures.
        let backups = self.database().with_file_name("backups");
        fs::create_dir_all(&backups)?;
        fs::write(backups.join(format!("{today}.part")), "")?;

        let recipe = [
            include_str!("../../migrations/V1__ledger.sql"),
            include_str!("../../migrations/V2__compact.sql"),
            include_str!("../../migrations/V3__recall.sql"),
            include_str!("history.rs"),
            include_str!("project.rs"),
            include_str!("prose.rs"),
            &today,
        ];
        let stamp = blake3::hash(recipe.concat().as_bytes()).to_string();
        let [kept, stamp_file] =
            ["db", "stamp"].map(|ending| scratch().join(format!("{name}.{ending}")));
        let database = self.database();
        if fs::read_to_string(&stamp_file).is_ok_and(|found| found == stamp) {
            fs::copy(kept, &database)?;
        } else {
            eprintln!("Making the ledger `{name}`…");
            let export = self.home.join("export.jsonl");
            write_export(&export)?;
            self.ledger(&["import", &export.to_string_lossy()], "")?;
            // This has the word rules read every session, as they would have when each ended.
            self.ledger(&["questions"], "")?;
            fs::remove_file(export)?;
            fs::copy(&database, kept)?;
            fs::write(stamp_file, stamp)?;
        }
        // The first command to commit would otherwise wait for the whole copy to reach the disk.
        Ok(fs::File::options().write(true).open(database)?.sync_all()?)
    }

    /// The same project, as the agent of that session sees it.
    pub fn in_session(&self, session: &str) -> Self {
        Self { session: session.to_owned(), ..self.clone() }
    }

    pub fn database(&self) -> PathBuf {
        self.dir.join(".git/ledger/ledger.db")
    }

    pub fn transcripts(&self) -> PathBuf {
        let slug = self.dir.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.home.join(".claude/projects").join(slug)
    }

    /// A hook always exits with 0, so only its log tells of one that gave up early.
    pub fn check_hooks(&self) -> Result<()> {
        match fs::read_to_string(self.home.join(".local/state/ledger/hooks.log")) {
            Ok(faults) => Err(format!("a hook failed:\n{faults}").into()),
            Err(_) => Ok(()),
        }
    }

    pub fn command(&self, program: &str, arguments: &[&str], input: &str) -> Result<Command> {
        let input_file = self.home.join("input");
        fs::write(&input_file, input)?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.dir).stdin(fs::File::open(input_file)?);
        command
            .stderr(Stdio::piped())
            .env_clear()
            .envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("HOME", &self.home).env("CLAUDE_CODE_SESSION_ID", &self.session);
        Ok(command)
    }

    pub fn ledger(&self, arguments: &[&str], input: &str) -> Result<String> {
        run(&mut self.command(LEDGER, arguments, input)?)
    }

    pub fn git(&self, arguments: &[&str]) -> Result<String> {
        run(&mut self.command("git", arguments, "")?)
    }
}

/// What a command prints. One that fails or warns has not done the work that is being timed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() || complaint.contains("warning:") {
        let arguments: Vec<_> = command.get_args().collect();
        return Err(format!("{arguments:?} failed: {complaint}").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The size of a file, or of all those below a folder.
pub fn bytes_in(path: &Path) -> Result<u64> {
    if !path.is_dir() {
        return Ok(path.metadata()?.len());
    }
    fs::read_dir(path)?.map(|entry| bytes_in(&entry?.path())).sum()
}
