//! Starts this program again, for work that the caller must not wait for.

use std::{env, io};

use super::Project;

#[derive(PartialEq)]
pub enum Priority {
    Usual,
    Low,
}

/// Runs `ledger` with these plain words in the project. The new process outlives this one, and
/// holds none of its pipes.
#[cfg(unix)]
pub fn start(words: &[&str], project: &Project, priority: Priority) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let program = env::current_exe()?;
    let mut command =
        Command::new(if priority == Priority::Low { "nice".as_ref() } else { &*program });
    if priority == Priority::Low {
        command.arg(program);
    }
    command.args(words).current_dir(&project.root).env("LEDGER_DIR", &project.ledger_dir);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.process_group(0).spawn()?;
    // The MCP server runs for days, and must not collect finished children.
    std::thread::spawn(move || child.wait());
    Ok(())
}

/// The standard library would hand the new process every handle of this one, whatever its own
/// streams are, and a client would then wait for the hook's stdout to close.
#[cfg(windows)]
pub fn start(words: &[&str], project: &Project, priority: Priority) -> io::Result<()> {
    use winsafe::{CreateProcess, STARTUPINFO, co};

    let program = env::current_exe()?;
    let (program, root) = (program.to_string_lossy(), project.root.to_string_lossy());
    let (line, inherits_handles) = (format!("\"{program}\" {}", words.join(" ")), false);
    // Its standard handles are set, to none, so that this process's are not copied in their place.
    let mut startup = STARTUPINFO::default();
    startup.dwFlags = co::STARTF::USESTDHANDLES;
    let run = CreateProcess(
        Some(&program),
        Some(&line),
        None,
        None,
        inherits_handles,
        co::CREATE::NO_WINDOW,
        // Empty for this process's own environment, `LEDGER_DIR` included.
        &[],
        Some(&root),
        &mut startup,
    );
    let run = run.map_err(|code| io::Error::from_raw_os_error(code.raw() as i32))?;
    if priority == Priority::Low {
        run.hProcess.SetPriorityClass(co::PRIORITY_CLASS::BELOW_NORMAL).ok();
    }
    Ok(())
}
