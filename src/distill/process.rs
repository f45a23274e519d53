//! Runs the model's program until it exits, times out or is stopped.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::model::limits;

/// A local model on a laptop may need minutes.
const TIMEOUT: Duration = Duration::from_secs(300);

pub fn timeout() -> Duration {
    // The test of a program that hangs cannot wait five minutes.
    let seconds = env::var("LEDGER_TEST_TIMEOUT").ok().and_then(|seconds| seconds.parse().ok());
    seconds.map_or(TIMEOUT, Duration::from_secs)
}

pub enum Ending {
    Exited(ExitStatus),
    Stopped,
    Hung,
    Flooded,
}

/// Gives how it ended, its stdout and its stderr. Temporary files serve as its streams: unlike
/// pipes, they neither fill up nor wait for a reader.
pub fn run(
    mut command: Command,
    folder: &Path,
    input: &str,
    stop: &AtomicBool,
) -> io::Result<(Ending, String, String)> {
    fs::create_dir(folder)?;
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command
        .current_dir(folder)
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);

    let (mut running, deadline) = (Running::start(&mut command)?, Instant::now() + timeout());
    let ending = loop {
        let printed = stdout.metadata()?.len().max(stderr.metadata()?.len());
        match running.child.try_wait()? {
            _ if printed > limits::DOCUMENT_BYTES as u64 => break Ending::Flooded,
            Some(status) => break Ending::Exited(status),
            None if stop.load(Ordering::Relaxed) => break Ending::Stopped,
            None if Instant::now() > deadline => break Ending::Hung,
            None => thread::sleep(Duration::from_millis(10)),
        }
    };
    drop(running);
    Ok((ending, text_of(stdout)?, text_of(stderr)?))
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limits::DOCUMENT_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A program that is ended when this is dropped, with all that it started.
struct Running {
    child: Child,
    /// Closing it ends its processes. A client from npm is `cmd.exe`, with the real one below it.
    #[cfg(windows)]
    job: win32job::Job,
}

impl Running {
    #[cfg(unix)]
    fn start(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: std::os::unix::process::CommandExt::process_group(command, 0).spawn()? })
    }

    #[cfg(windows)]
    fn start(command: &mut Command) -> io::Result<Self> {
        use std::os::windows::io::AsRawHandle;
        use win32job::{ExtendedLimitInfo, Job};

        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let running = Self { child: command.spawn()?, job };
        // A program that has already ended cannot join, and need not.
        running.job.assign_process(running.child.as_raw_handle() as isize).ok();
        Ok(running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use nix::sys::signal::{Signal, killpg};
            killpg(nix::unistd::Pid::from_raw(self.child.id() as i32), Signal::SIGKILL).ok();
        }
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
