//! File systems that lack something, and a file that is taken away while it is open.

use std::fs;
use std::process::Child;
use std::time::Duration;

use super::assert_sound;
use crate::assert_has;
use crate::support::Sandbox;

/// Refuses to share a file's memory, as WSL's Windows drives and many network shares do.
#[cfg(target_env = "gnu")]
const NO_SHARED_MEMORY: &str = "#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
void *mmap64(void *at, size_t size, int access, int flags, int file, long offset) {
    if (file >= 0 && flags & MAP_SHARED) { errno = ENODEV; return MAP_FAILED; }
    return (void *)syscall(SYS_mmap, at, size, access, flags, file, offset);
}";

#[cfg(target_env = "gnu")]
#[test]
fn without_shared_memory_everything_works_without_the_log() {
    for was_made_elsewhere in [false, true] {
        let project = Sandbox::new();
        project.write("../lack.c", NO_SHARED_MEMORY);
        crate::support::finish(
            project.program("cc", &["-shared", "-fPIC", "-o../lack.so", "../lack.c"]),
            b"",
        )
        .success();
        if was_made_elsewhere {
            project.sweep("state: begun");
        }
        let project =
            project.with_env("LD_PRELOAD", project.home.join("lack.so").to_str().unwrap());
        std::thread::scope(|scope| {
            for text in ["One", "Two", "Three", "Four"] {
                let project = &project;
                scope.spawn(move || project.add(&["note", text]));
            }
        });
        project.worktree("side").sweep("state: elsewhere");
        project.ok(&["forget", &project.add(&["note", "A mistake"])]);
        assert_eq!(project.each("id", &["query", "--kind=note"]).len(), 4);
        assert_eq!(fs::read(project.database()).unwrap()[18], 1, "the header names a journal");
        assert_sound(&project);
    }
}

fn wait_until_open(child: &Child, project: &Sandbox) {
    let has_it = || {
        let open = fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
        let log = project.database().with_extension("db-shm");
        open.into_iter().any(|entry| fs::read_link(entry.path()).is_ok_and(|file| file == log))
    };
    while !has_it() {
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_write_that_waited_through_a_repair_is_not_acknowledged() {
    let project = Sandbox::new();
    project.add(&["note", "Before"]);
    let holder = rusqlite::Connection::open(project.database()).unwrap();
    holder.execute_batch("UPDATE item SET text = 'Damaged'; BEGIN IMMEDIATE").unwrap();
    let waiting = project.command(&["add", "note", "Meanwhile"]).spawn().unwrap();
    wait_until_open(&waiting, &project);
    assert_has!(project.run(&["doctor", "--repair"], "").stdout, "the damaged file is kept");
    holder.execute_batch("ROLLBACK").unwrap();

    let output = waiting.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b""[..]));
    assert_has!(String::from_utf8_lossy(&output.stderr), "replaced meanwhile");
    project.add(&["note", "Meanwhile"]);
    assert_eq!(project.each("text", &["query"]), ["Meanwhile", "Before"]);
    assert_sound(&project);
}
