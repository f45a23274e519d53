//! Times whole processes, each beside its floor, and prints the medians as a Markdown table.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::Result;
use crate::project::{LEDGER, Project, run, scratch};

pub struct Table {
    empty_program: String,
    /// GNU time reads a process's peak memory, which the standard library cannot.
    has_gnu_time: bool,
    rows: Vec<Row>,
}

/// One run of `ledger`.
pub struct Run<'a> {
    pub project: &'a Project,
    pub arguments: &'a [&'a str],
    pub input: &'a str,
    /// The file that it has to read. The floor is reading that, or else starting an empty program.
    pub reads: Option<&'a Path>,
}

#[derive(Default)]
struct Row {
    name: String,
    times: Vec<Duration>,
    floors: Vec<Duration>,
    peak_bytes: Option<f64>,
    bytes_read: Option<u64>,
}

impl<'a> Run<'a> {
    pub fn of(project: &'a Project, arguments: &'a [&'a str]) -> Self {
        Self { project, arguments, input: "", reads: None }
    }
}

impl Table {
    pub fn new() -> Result<Self> {
        fs::create_dir_all(scratch())?;
        let (source, program) = (scratch().join("empty.rs"), scratch().join("empty"));
        fs::write(&source, "fn main() {}")?;
        run(Command::new("rustc").args(["-O", "-Cstrip=symbols", "-o"]).arg(&program).arg(source))?;
        Ok(Self {
            empty_program: program.to_string_lossy().into_owned(),
            has_gnu_time: run(Command::new("time").args(["-f", "%M", "true"])).is_ok(),
            rows: Vec::new(),
        })
    }

    /// Adds a run to the row of that name, and gives what it printed. A row's first run warms the
    /// caches, and is measured for memory instead of time.
    pub fn time(&mut self, name: &str, what: Run) -> Result<String> {
        let Some(row) = self.rows.iter_mut().find(|row| row.name == name) else {
            return self.begin_row(name, what);
        };
        // Taking turns with the floor keeps the ratio fair on a machine that has other work.
        row.floors.push(match what.reads {
            Some(file) => timed(|| read_through(file))?.1,
            None => {
                let mut command = what.project.command(&self.empty_program, &[], "")?;
                timed(|| run(&mut command))?.1
            }
        });
        let mut command = what.project.command(LEDGER, what.arguments, what.input)?;
        let (printed, time) = timed(|| run(&mut command))?;
        row.times.push(time);
        Ok(printed)
    }

    /// Adds a time that was measured within a process, and so has no floor.
    #[cfg(unix)]
    pub fn add(&mut self, name: &str, time: Duration) {
        match self.rows.iter_mut().find(|row| row.name == name) {
            Some(row) => row.times.push(time),
            None => {
                self.rows.push(Row { name: name.to_owned(), times: vec![time], ..Row::default() })
            }
        }
    }

    /// Prints the rows so far, and starts afresh.
    pub fn print(&mut self, title: &str) {
        println!("\n| {title:<58} | median ms | floor ms | × floor | peak MB |");
        println!("|{:-<60}|----------:|---------:|--------:|--------:|", "");
        for Row { name, times, floors, peak_bytes, bytes_read } in self.rows.drain(..) {
            if floors.is_empty() {
                println!(
                    "| {name:<58} | {:>9.1} | {:8} | {:7} | {:7} |",
                    median_ms(times),
                    "",
                    "",
                    ""
                );
                continue;
            }
            let (time, floor) = (median_ms(times), median_ms(floors));
            let rate = bytes_read.map(|bytes| format!(": {:.0} MB/s", bytes as f64 / time / 1e3));
            let name = name + &rate.unwrap_or_default();
            let peak = peak_bytes.map(|bytes| format!("{:.0}", bytes / 1e6)).unwrap_or_default();
            println!(
                "| {name:<58} | {time:>9.1} | {floor:>8.1} | {:>7.1} | {peak:>7} |",
                time / floor
            );
        }
    }

    fn begin_row(&mut self, name: &str, what: Run) -> Result<String> {
        let mut row = Row { name: name.to_owned(), ..Row::default() };
        row.bytes_read = what.reads.map(fs::metadata).transpose()?.map(|file| file.len());
        let printed = if self.has_gnu_time {
            let report: PathBuf = scratch().join("memory");
            let wrapper = ["-f", "%M", "-o", &report.to_string_lossy(), LEDGER];
            let arguments = [&wrapper, what.arguments].concat();
            let printed = run(&mut what.project.command("time", &arguments, what.input)?)?;
            row.peak_bytes = Some(fs::read_to_string(&report)?.trim().parse::<f64>()? * 1024.0);
            printed
        } else {
            what.project.ledger(what.arguments, what.input)?
        };
        self.rows.push(row);
        Ok(printed)
    }
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

fn read_through(path: &Path) -> Result<()> {
    let (mut file, mut buffer) = (File::open(path)?, vec![0; 64 << 10]);
    while file.read(&mut buffer)? > 0 {}
    Ok(())
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}
