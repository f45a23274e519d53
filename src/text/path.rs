//! One spelling for each path. A path may be another system's, so it is text here.

/// The path with forward slashes, a lower-case drive and no `.` or `..`, read from `folder`.
pub fn normalise(path: &str, folder: &str) -> String {
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    let is_absolute = path.starts_with('/') || is_windows(path);
    let mut path =
        if is_absolute || folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") };
    let mut root = if path.starts_with('/') { "/" } else { "" };
    if is_windows(&path) {
        path = path.replace('\\', "/");
        path[..1].make_ascii_lowercase();
        root = if path.starts_with('/') { "//" } else { "" };
    }
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

fn is_windows(path: &str) -> bool {
    match path.as_bytes() {
        [drive, b':'] | [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        bytes => bytes.starts_with(br"\\") || bytes.starts_with(b"//"),
    }
}

/// The rest of a path that is `folder` or lies below it. Both are normalised.
pub fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    let same =
        if is_windows(folder) { start.eq_ignore_ascii_case(folder) } else { start == folder };
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }.filter(|_| same)
}

/// A path that a person or an agent typed, as the ledger stores it: relative if it is inside `root`.
pub fn typed(path: &str, root: &str) -> String {
    let path = path.replace('\\', "/");
    if path == "." || path.contains("://") {
        return path;
    }
    let whole = normalise(&path, "");
    let inside = within(&whole, &normalise(root, "")).filter(|_| !root.is_empty());
    let name = inside.unwrap_or(&whole);
    let is_folder = path.ends_with('/') && !name.is_empty() && !name.ends_with('/');
    format!("{name}{}", if is_folder { "/" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_path_has_one_spelling() {
        for (path, stored) in [
            ("/app/src/a.rs:14", "src/a.rs:14"),
            (r".\src\a.rs", "src/a.rs"),
            ("src//billing/", "src/billing/"),
            ("../../lib/a.rs", "../../lib/a.rs"),
            ("/app-2/a.rs", "/app-2/a.rs"),
            ("https://example.com/a", "https://example.com/a"),
        ] {
            assert_eq!(typed(path, "/app"), stored);
        }
    }
}
