//! The files that a tool call reads or writes, as far as its input shows.

use super::json::Raw;

/// The lines of a patch that name a file.
pub const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// Some agents have no tool for reading, and use these.
const READERS: [&str; 7] = ["cat", "sed", "head", "tail", "nl", "bat", "Get-Content"];

/// A call that names more is a bulk job, and about none of them.
const MOST_FILES: usize = 20;

/// A word of a command may be no file at all: the caller looks.
pub fn files_in(input: Raw) -> Vec<String> {
    let mut files = Vec::new();
    for (name, value) in input.fields() {
        match &*name {
            "file_path" | "filePath" | "notebook_path" | "path" => files.push(value.string()),
            "command" | "patchText" => files.extend(in_command(&value.string())),
            _ => {}
        }
    }
    files.truncate(MOST_FILES);
    files
}

pub fn in_command(command: &str) -> Vec<String> {
    let patched = |line| PATCH_HEADERS.iter().find_map(|header| str::strip_prefix(line, header));
    if command.contains("*** Begin Patch") {
        return command.lines().filter_map(patched).map(|path| path.trim().to_owned()).collect();
    }
    let steps = command.split(['\n', ';', '|', '&']).take(MOST_FILES).filter_map(shlex::split);
    let reads =
        steps.filter(|words| words.first().is_some_and(|first| READERS.contains(&&**first)));
    reads
        .flat_map(|words| words.into_iter().skip(1))
        .filter(|word| !word.starts_with('-'))
        .collect()
}
