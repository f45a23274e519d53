//! A scratch home and project to run `ledger` in.
// Some of it serves tests that run only on Linux.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

pub mod agent;
pub mod facts;
#[cfg(unix)]
pub mod model;
pub mod transcript;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

/// Cloning gives another view of the same home, to be given its own folder, session or clock.
#[derive(Clone)]
pub struct Sandbox {
    _scratch: Arc<TempDir>,
    pub home: PathBuf,
    /// Where commands run.
    pub dir: PathBuf,
    /// The binary that commands start.
    pub ledger: String,
    env: BTreeMap<String, String>,
    script: Option<String>,
}

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// A git repository on `main`, with one empty commit.
    pub fn new() -> Self {
        let sandbox = Self::outside_git();
        sandbox.git_init();
        sandbox
    }

    pub fn outside_git() -> Self {
        let scratch = TempDir::new().unwrap();
        let home = dunce::canonicalize(scratch.path()).unwrap().join("home");
        let dir = home.join("project");
        fs::create_dir_all(&dir).unwrap();
        fs::write(home.join(".gitconfig"), "[user]\nname = Tester\nemail = tester@example.com\n")
            .unwrap();
        let given = behind_a_link(&home);
        let temporary = given.with_file_name("tmp");
        fs::create_dir(&temporary).unwrap();
        let env = [
            ("HOME", given.to_str().unwrap()),
            (if cfg!(windows) { "TMP" } else { "TMPDIR" }, temporary.to_str().unwrap()),
            ("PATH", &env::var("PATH").unwrap()),
            ("TZ", "UTC"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let mut env = BTreeMap::from(env);
        // On Windows, programs need these to start and to find each other.
        for name in ["SystemRoot", "PATHEXT"] {
            env.extend(env::var(name).map(|value| (name.to_owned(), value)));
        }
        let ledger = env!("CARGO_BIN_EXE_ledger").to_owned();
        Self { _scratch: Arc::new(scratch), home, dir, ledger, env, script: None }
    }

    /// The home folder as `HOME` names it, which is not its real path.
    pub fn given_home(&self) -> &str {
        &self.env["HOME"]
    }

    pub fn git_init(&self) {
        self.git(&["init", "-q", "-b", "main"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    }

    /// Runs in another folder, relative to this one, which is made if need be.
    pub fn in_dir(&self, dir: impl AsRef<Path>) -> Self {
        fs::create_dir_all(self.dir.join(&dir)).unwrap();
        Self { dir: dunce::canonicalize(self.dir.join(dir)).unwrap(), ..self.clone() }
    }

    pub fn with_env(&self, name: &str, value: &str) -> Self {
        let mut sandbox = self.clone();
        sandbox.env.insert(name.to_owned(), value.to_owned());
        sandbox
    }

    /// Runs as the agent of a Claude Code session would.
    pub fn in_session(&self, session: &str) -> Self {
        self.with_env("CLAUDE_CODE_SESSION_ID", session)
    }

    /// Runs where no transcript is to be found, so that a read shows only what was already stored.
    pub fn without_transcripts(&self) -> Self {
        let nowhere = self.home.join("nowhere").display().to_string();
        self.with_env("CLAUDE_CONFIG_DIR", &nowhere).with_env("CODEX_HOME", &nowhere)
    }

    /// Runs with the clock stopped at an RFC 3339 time.
    pub fn at(&self, time: &str) -> Self {
        self.with_env("LEDGER_TEST_NOW", time)
    }

    /// Runs `ledger` from a shell script, in which `"$@"` is the command.
    pub fn under(&self, script: &str) -> Self {
        Self { script: Some(script.to_owned()), ..self.clone() }
    }

    /// A linked worktree on a new branch of the same name.
    pub fn worktree(&self, name: &str) -> Self {
        self.git(&["worktree", "add", "-q", "-b", name, &format!("../{name}")]);
        self.in_dir(format!("../{name}"))
    }

    pub fn program(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.dir).env_clear().envs(&self.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let ledger = self.ledger.as_str();
        match &self.script {
            Some(script) => self.program("sh", &[&["-c", script, "sh", ledger], args].concat()),
            None => self.program(ledger, args),
        }
    }

    pub fn run(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        finish(self.command(args), stdin.as_ref())
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args, "").success()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }

    /// One string field of each element of a JSON list.
    #[track_caller]
    pub fn each(&self, field: &str, args: &[&str]) -> Vec<String> {
        let list = self.json(args);
        list.as_array()
            .unwrap()
            .iter()
            .map(|entry| entry[field].as_str().unwrap().to_owned())
            .collect()
    }

    /// The stderr of a command that must be refused as bad input.
    #[track_caller]
    pub fn refused(&self, args: &[&str]) -> String {
        self.run(args, "").refusal()
    }

    /// Runs `ledger add` and gives the item's id.
    #[track_caller]
    pub fn add(&self, args: &[&str]) -> String {
        self.json(&[&["add"], args].concat())["id"].as_str().unwrap().to_owned()
    }

    /// Records a sweep and gives its receipt.
    #[track_caller]
    pub fn sweep(&self, document: &str) -> String {
        self.run(&["sweep", "record"], document).success()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        finish(self.program("git", args), b"").success()
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap()
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Where Claude Code keeps this folder's transcripts, and we keep its notepad.
    pub fn claude_project(&self) -> PathBuf {
        let slug = self.dir.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.home.join(".claude").join("projects").join(slug)
    }

    #[track_caller]
    pub fn notepad(&self) -> String {
        self.read(self.claude_project().join("notepad.md"))
    }

    pub fn database(&self) -> PathBuf {
        self.dir.join(".git/ledger/ledger.db")
    }

    /// Every file and folder under the home, with its bytes; for a link, where it points.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut found, mut pending) = (BTreeMap::new(), vec![self.home.clone()]);
        while let Some(path) = pending.pop() {
            if path.is_dir() && !path.is_symlink() {
                pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
            // Windows has a copy of the program where other systems have a link, and it is large.
            if path.ends_with("ledger.exe") {
                continue;
            }
            let link = fs::read_link(&path).map(|to| to.into_os_string().into_encoded_bytes());
            found.insert(path.clone(), link.or_else(|_| fs::read(&path)).unwrap_or_default());
        }
        found
    }

    /// The files under the home that hold this text in any of their bytes, compressed or not.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let holds = |bytes: &[u8]| memchr::memmem::find(bytes, text.as_bytes()).is_some();
        self.snapshot()
            .into_iter()
            .filter(|(_, bytes)| holds(bytes) || frames(bytes).any(|frame| holds(&frame)))
            .map(|(path, _)| path)
            .collect()
    }
}

/// The folder by a path that goes through a symbolic link, as temporary folders do on macOS and
/// home folders on some Linux systems. Windows allows few users to make one.
fn behind_a_link(folder: &Path) -> PathBuf {
    #[cfg(unix)]
    std::os::unix::fs::symlink(".", folder.with_file_name("link")).unwrap();
    let link = folder.with_file_name("link");
    if cfg!(unix) { link.join(folder.file_name().unwrap()) } else { folder.to_owned() }
}

/// The text with `/` between the parts of its paths, so that one expectation serves every system.
pub fn slashed(text: impl ToString) -> String {
    let text = text.to_string();
    if cfg!(windows) { text.replace(r"\\", "/").replace('\\', "/") } else { text }
}

/// What is in each whole zstd frame among the bytes.
fn frames(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    memchr::memmem::find_iter(bytes, b"\x28\xb5\x2f\xfd").filter_map(|start| {
        let size = zstd::zstd_safe::find_frame_compressed_size(&bytes[start..]).ok()?;
        zstd::decode_all(&bytes[start..start + size]).ok()
    })
}

impl Output {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn refusal(self) -> String {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "stderr: {}", self.stderr);
        self.stderr
    }
}

pub fn finish(mut command: Command, stdin: &[u8]) -> Output {
    let mut child = command.spawn().unwrap();
    // A command that refuses its input may not read all of it.
    child.stdin.take().unwrap().write_all(stdin).ok();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// A quick property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        max_shrink_iters: 50,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Asserts that a text holds each of the parts, and shows the text if it does not.
#[macro_export]
macro_rules! assert_has {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = $crate::support::slashed(&$text);
        $(assert!(text.contains(&$crate::support::slashed(&$part)), "{:?} is missing from:\n{text}", $part);)+
    }};
}

#[macro_export]
macro_rules! assert_lacks {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = $crate::support::slashed(&$text);
        $(assert!(!text.contains(&$crate::support::slashed(&$part)), "{:?} should not be in:\n{text}", $part);)+
    }};
}
