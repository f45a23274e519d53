//! The manual is true: its commands run, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Sandbox;
#[cfg(unix)]
use crate::{assert_has, support::finish, support::transcript::Transcript, sweep::BILLING};

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = ["README.md", "ARCHITECTURE.md", "docs"]
        .iter()
        .flat_map(|path| files_under(&repository(path)));
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// A project that has everything which the examples refer to.
#[cfg(unix)]
fn furnished() -> Sandbox {
    let project = Sandbox::new();
    project.git(&["init", "-q", "--bare", "../remote.git"]);
    project.git(&["remote", "add", "origin", "../remote.git"]);
    project.in_session("s1").sweep(BILLING);
    let mut transcript = Transcript::claude("5f0c2a9e", &project.dir);
    transcript.prompt("Never use Redis").write("src/queue.rs").reply("Done.").compaction("Work.");
    transcript.save(&project.home);
    for path in ["session.jsonl", "old/session.jsonl"] {
        project.write(path, transcript.text());
    }
    project.write(
        "docs/adr/0001-queue.md",
        "# 1. Queue\n\n## Status\n\nAccepted\n\n## Decision\n\nUse Postgres.\n",
    );
    project.ok(&["ingest"]);
    let bin = Path::new(env!("CARGO_BIN_EXE_ledger")).parent().unwrap().display();
    project.with_env("PATH", &format!("{bin}:{}", std::env::var("PATH").unwrap()))
}

#[cfg(unix)]
#[test]
fn the_commands_in_the_manual_run() {
    let example_id = regex::bytes::Regex::new("(?-u) 4be1c07a").unwrap();
    let mut count = 0;
    for (path, page) in pages() {
        let blocks = page.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
        for block in blocks.filter(|block| block.starts_with("ledger ")) {
            let project = furnished();
            let kind = if block.contains("questions") { "question" } else { "decision" };
            let id = format!(" {}", project.add(&[kind, "Cache in Redis"]));
            let script =
                String::from_utf8(example_id.replace_all(block.as_bytes(), id.as_bytes()).into())
                    .unwrap();
            let output = finish(project.program("sh", &["-ec", &script]), b"");
            assert_eq!(output.code, Some(0), "{}:\n{script}\n{}", path.display(), output.stderr);
            count += 1;
        }
    }
    assert!(count > 0, "no block was found");
}

#[cfg(unix)]
#[test]
fn the_demo_prints_what_the_readme_shows() {
    let project = Sandbox::outside_git().with_env("LEDGER", env!("CARGO_BIN_EXE_ledger"));
    let demo = repository("examples/demo.sh");
    let printed = finish(project.program("sh", &[demo.to_str().unwrap()]), b"").success();
    assert_has!(printed, "safe to compact", "$ cat RESUME.md\nRESUME - move billing");
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let date = regex::bytes::Regex::new(r"(?-u)\d{4}-\d\d-\d\d").unwrap();
    let undated = |text: &str| String::from_utf8(date.replace_all(text.as_bytes(), b"").into());
    for block in readme.split("```text\n").skip(1) {
        assert_has!(
            undated(&printed).unwrap(),
            undated(block.split("```").next().unwrap()).unwrap()
        );
    }
}

#[test]
fn links_lead_somewhere() {
    for (path, page) in pages() {
        for target in page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let exists = target.contains("://") || path.with_file_name(target).exists();
            assert!(exists, "{} links to {target}", path.display());
        }
    }
}

#[test]
fn the_command_reference_is_the_help() {
    let project = Sandbox::outside_git();
    let top = project.ok(&["--help"]);
    let mut page =
        format!("# Commands\n\nThis page is the output of `--help`.\n\n```text\n{top}```\n");
    let listed =
        top.split("Options:").next().unwrap().lines().filter_map(|line| line.strip_prefix("  "));
    for name in listed.filter_map(|line| line.split(' ').next()) {
        let help = project.ok(&[name, "--help"]);
        let (own, rest) = help.split_once("Global options:").unwrap();
        let example = &rest[rest.find("Example").unwrap()..];
        page += &format!("\n## {name}\n\n```text\n{own}{example}```\n");
    }
    let page: String = page.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let path = repository("docs/reference/commands.md");
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "stale: run `INSTA_UPDATE=always cargo test`"
    );
}
