//! What a hook can see of the client that started it, beyond what the event says.

use std::path::Path;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// A shell or two, and perhaps a wrapper script, stand between a client and its hook.
const MOST_GENERATIONS: usize = 8;

/// The arguments of the nearest ancestor whose program's name starts with `program`.
pub fn arguments_of_ancestor(program: &str) -> Option<Vec<String>> {
    let (mut system, mut id) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    for _ in 0..MOST_GENERATIONS {
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        let process = look_up(&mut system, id, wanted)?;
        let words: Vec<String> =
            process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let is_program = |word: &String| {
            Path::new(word)
                .file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(program))
        };
        // A script comes after its interpreter.
        if let Some(at) = words.iter().take(2).position(is_program) {
            return Some(words[at + 1..].to_vec());
        }
        id = process.parent()?;
    }
    None
}

/// The names, and only the names, of the variables that a process was started with.
pub fn variable_names(id: u32) -> Vec<String> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let wanted = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
    let entries = look_up(&mut system, Pid::from_u32(id), wanted).map(Process::environ);
    let name_if_set = |entry: &std::ffi::OsString| {
        let (name, value) = entry.to_str()?.split_once('=')?;
        (!value.is_empty()).then(|| name.to_owned())
    };
    entries.unwrap_or_default().iter().filter_map(name_if_set).collect()
}

fn look_up(system: &mut System, id: Pid, wanted: ProcessRefreshKind) -> Option<&Process> {
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[id]),
        false,
        wanted.without_tasks(),
    );
    system.process(id)
}
