//! The files that a tool call reads or writes, as far as its input shows.

use super::json::Raw;
use crate::model::ToolCall;

/// The lines of a patch that name a file.
pub const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// Some agents have no tool for reading, and use these.
const READERS: [&str; 7] = ["cat", "sed", "head", "tail", "nl", "bat", "Get-Content"];

/// The most files taken from one call. A call that names more is a bulk job.
const MOST_FILES: usize = 20;

/// The fields in which the clients' file tools name their file.
const PATH_FIELDS: [&str; 4] = ["file_path", "filePath", "notebook_path", "path"];

/// The call as a guard sees it, if the tool of that name runs commands or writes files.
pub fn tool_call(tool: &str, input: Raw) -> Option<ToolCall> {
    let first = |names: &[&str]| names.iter().find_map(|name| input.get(name).text());
    match tool.to_ascii_lowercase().as_str() {
        "bash" | "shell" | "powershell" => Some(ToolCall::Shell(first(&["command"])?.into())),
        "edit" | "multiedit" | "notebookedit" | "write" | "apply_patch" | "patch" => {
            let patch = || input.text().or_else(|| first(&["command", "patchText", "input"]));
            let named = first(&PATH_FIELDS).map(|path| vec![path.into()]);
            named.or_else(|| Some(patched(&patch()?))).map(ToolCall::Edit)
        }
        _ => None,
    }
}

/// The paths in a tool's input. Those from a shell command are guesses, so the caller checks that
/// they exist.
pub fn files_in(input: Raw) -> Vec<String> {
    let mut files = Vec::new();
    for (name, value) in input.fields() {
        match &*name {
            name if PATH_FIELDS.contains(&name) => files.push(value.string()),
            "command" | "patchText" => files.extend(in_command(&value.string())),
            _ => {}
        }
    }
    files.truncate(MOST_FILES);
    files
}

pub fn in_command(command: &str) -> Vec<String> {
    if command.contains("*** Begin Patch") {
        return patched(command);
    }
    let steps = command.split(['\n', ';', '|', '&']).take(MOST_FILES).filter_map(shlex::split);
    let reads =
        steps.filter(|words| words.first().is_some_and(|first| READERS.contains(&&**first)));
    reads
        .flat_map(|words| words.into_iter().skip(1))
        .filter(|word| !word.starts_with('-'))
        .collect()
}

fn patched(patch: &str) -> Vec<String> {
    let named = |line| PATCH_HEADERS.iter().find_map(|header| str::strip_prefix(line, header));
    patch.lines().filter_map(named).map(|path| path.trim().to_owned()).collect()
}
