//! A git remote as a place to keep batches of text.
//!
//! They are a chain of commits under a ref of our own, each holding one batch as its only file. A
//! push therefore costs what it adds, and nothing that anyone pushed is ever rewritten. The working
//! tree, the index, HEAD and FETCH_HEAD are not touched.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::Git;
use super::git::{as_stdin, cannot_run};
use crate::error::{Error, Result};
use crate::model::limits;
use crate::text::{clean, clip};

pub const SHARED_REF: &str = "refs/ledger/shared";
const FILE: &str = "facts.jsonl";

#[derive(Clone)]
pub struct Remote {
    git: Git,
    /// A remote's name, a URL or a path.
    address: String,
    may_prompt: bool,
}

/// One batch on the remote.
pub struct Batch {
    blob: String,
    pub bytes: u64,
}

impl Remote {
    /// By default `origin`, or the only remote. A path is taken from `base`.
    pub fn find(git: &Git, typed: Option<&str>, base: &Path, may_prompt: bool) -> Result<Self> {
        let listing = git.ask(&["remote"])?;
        let names: Vec<_> = listing.lines().collect();
        let hint = match names[..] {
            [] => "add one with `git remote add origin URL`, or give a URL".to_owned(),
            _ => format!("name one of {}, or give a URL", names.join(", ")),
        };
        let address = match (typed, &names[..]) {
            (None, [only]) => (*only).to_owned(),
            (None, _) if names.contains(&"origin") => "origin".to_owned(),
            (None, _) => return Err(Error::input("there is no remote called origin").hint(hint)),
            (Some(typed), _) if names.contains(&typed) || typed.contains(':') => typed.to_owned(),
            (Some(typed), _) => match dunce::canonicalize(base.join(typed)) {
                Ok(path) if !typed.is_empty() => path.to_string_lossy().into_owned(),
                _ => {
                    return Err(Error::input(format!("there is no remote `{}`", clip(typed, 80)))
                        .hint(hint));
                }
            },
        };
        Ok(Self { git: git.clone(), address, may_prompt })
    }

    /// Its address, less any password in it.
    pub fn name(&self) -> String {
        clean(&self.address)
    }

    /// Where git pushes for this remote, if that is not just where it fetches. A chain can only be
    /// added to where it was read, so each is a remote of its own.
    pub fn push_places(&self) -> Vec<Self> {
        let urls = |which: &[&str]| {
            self.git.output(&[&["remote", "get-url"], which, &["--", &self.address]].concat())
        };
        let pushed = urls(&["--push", "--all"]).filter(|all| Some(all) != urls(&[]).as_ref());
        let place = |url: &str| Self { address: url.to_owned(), ..self.clone() };
        pushed.iter().flat_map(|all| all.lines()).map(place).collect()
    }

    /// Fetches the chain and gives its last commit, if there is one yet.
    pub fn fetch(&self) -> Result<Option<String>> {
        // With a pattern, a ref that is not there is no error.
        let refspec = format!("+{SHARED_REF}*:{}*", self.mirror());
        let options = "fetch --quiet --prune --no-prune-tags --no-tags --no-write-fetch-head --no-filter \
                       --no-recurse-submodules --no-auto-gc --refmap= --";
        self.run(options, &[&self.address, &refspec], b"")?;
        Ok(self.git.output(&[
            "rev-parse",
            "--quiet",
            "--verify",
            &format!("{}^{{commit}}", self.mirror()),
        ]))
    }

    pub fn descends(&self, tip: &str, ancestor: &str) -> bool {
        tip == ancestor
            || self.git.output(&["merge-base", "--is-ancestor", ancestor, tip]).is_some()
    }

    /// The batches after `known` up to `tip`, oldest first.
    pub fn batches(&self, known: Option<&str>, tip: &str) -> Result<Vec<Batch>> {
        if known == Some(tip) {
            return Ok(Vec::new());
        }
        let range = known.map_or(tip.to_owned(), |known| format!("{known}..{tip}"));
        let commits = self.run("rev-list --reverse --topo-order", &[&range, "--"], b"")?;
        let wanted: String = commits.lines().map(|commit| format!("{commit}:{FILE}\n")).collect();
        let mut seen = HashSet::new();
        let batch = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
            [blob, "blob", size] if seen.insert(blob.to_owned()) => {
                Some(Batch { blob: blob.to_owned(), bytes: size.parse().ok()? })
            }
            _ => None,
        };
        Ok(self
            .run("cat-file --batch-check", &[], wanted.as_bytes())?
            .lines()
            .filter_map(batch)
            .collect())
    }

    /// Hands over the text of one batch after another.
    pub fn read(
        &self,
        batches: &[Batch],
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        if batches.is_empty() {
            return Ok(());
        }
        let wanted: String = batches.iter().map(|batch| format!("{}\n", batch.blob)).collect();
        let mut git = self.command("cat-file --batch", &[], wanted.as_bytes())?;
        let mut child =
            git.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(cannot_run)?;
        let outcome = child.stdout.take().map(BufReader::new).map_or(Ok(()), |mut objects| {
            batches.iter().try_for_each(|batch| {
                // A line of description, the text, and a newline.
                let mut text = vec![0; batch.bytes as usize + 1];
                objects
                    .skip_until(b'\n')
                    .and_then(|_| objects.read_exact(&mut text))
                    .map_err(cannot_run)?;
                visit(&text)
            })
        });
        child.wait().map_err(cannot_run)?;
        outcome
    }

    /// Adds the lines after `tip`, and gives the new last commit. It fails if someone else was first.
    pub fn push(&self, tip: Option<&str>, lines: &[String]) -> Result<String> {
        let commit = self.commit(tip, lines)?;
        // The project's pre-push hook, signatures and push options are all about its code.
        let options = "--no-verify --no-signed --no-follow-tags --recurse-submodules=no";
        let (refspec, one_ref) =
            (format!("{commit}:{SHARED_REF}"), format!("remote.{}.mirror=false", self.address));
        let mut git = self.command("-c push.pushOption=", &[], b"")?;
        if !self.address.contains(['=', ':']) && !Path::new(&self.address).is_absolute() {
            git.args(["-c", &one_ref]);
        }
        git.args(["push", "--porcelain"]).args(options.split(' '));
        let output = git.args(["--", &self.address, &refspec]).output().map_err(cannot_run)?;
        if let Some((_, reason)) =
            String::from_utf8_lossy(&output.stdout).split_once("[remote rejected]")
        {
            let reason = reason.lines().next().unwrap_or_default();
            let said = String::from_utf8_lossy(&output.stderr);
            let said: Vec<_> =
                said.lines().filter_map(|line| line.strip_prefix("remote:")).collect();
            return Err(self.failure(&format!("the host refuses {SHARED_REF}{reason}{}", said.concat()))
                .hint("have refs/ledger/* allowed there, or share through another repository: `ledger sync URL`"));
        }
        self.printed(output)?;
        self.run("update-ref", &[&self.mirror(), &commit], b"")?;
        Ok(commit)
    }

    fn commit(&self, tip: Option<&str>, lines: &[String]) -> Result<String> {
        const DRAFT: &str = "refs/ledger/draft";
        let mut batches = vec![String::new()];
        for line in lines {
            match batches.last_mut() {
                Some(batch) if batch.len() + line.len() <= limits::BATCH_BYTES => *batch += line,
                _ => batches.push(line.clone()),
            }
        }
        let committer = self
            .git
            .output(&["var", "GIT_COMMITTER_IDENT"])
            .unwrap_or("ledger <> 0 +0000".to_owned());
        let data = |text: &str| format!("data {}\n{text}\n", text.len());
        let mut parent = tip.map(|tip| format!("from {tip}\n"));
        let mut script = String::new();
        for batch in &batches {
            script += &format!(
                "commit {DRAFT}\nmark :1\ncommitter {committer}\n{}",
                data("Share ledger items")
            );
            script += &format!(
                "{}deleteall\nM 644 inline {FILE}\n{}",
                parent.take().unwrap_or_default(),
                data(batch)
            );
        }
        // A ref that is reset to nothing is never written.
        script += &format!("get-mark :1\nreset {DRAFT}\n");
        Ok(self.run("fast-import --quiet", &[], script.as_bytes())?.trim().to_owned())
    }

    /// The local ref that follows the remote's.
    fn mirror(&self) -> String {
        format!(
            "refs/ledger/remotes/{}/shared",
            &blake3::hash(self.name().as_bytes()).to_hex()[..12]
        )
    }

    fn run(&self, options: &str, arguments: &[&str], input: &[u8]) -> Result<String> {
        self.printed(self.command(options, arguments, input)?.output().map_err(cannot_run)?)
    }

    fn printed(&self, output: Output) -> Result<String> {
        if !output.status.success() {
            let hint = if self.may_prompt {
                ""
            } else {
                "; with no terminal, git cannot ask for a password"
            };
            return Err(self
                .failure(&String::from_utf8_lossy(&output.stderr))
                .hint(format!("check that `git fetch` and `git push` work with it{hint}")));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn failure(&self, cause: &str) -> Error {
        Error::failed(format!("cannot sync with {}: {}", self.name(), clip(&clean(cause), 600)))
    }

    fn command(&self, options: &str, arguments: &[&str], input: &[u8]) -> Result<Command> {
        let mut git = self.git.command();
        git.args(options.split_whitespace()).args(arguments).stdin(Stdio::null());
        if !input.is_empty() {
            git.stdin(as_stdin(input).map_err(cannot_run)?);
        }
        if !self.may_prompt {
            // ssh would open the controlling terminal, so its questions go to a program that declines.
            git.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
            git.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        }
        Ok(git)
    }
}
