//! Takes the quotes off a word, and finds the scripts that are substituted into it.
//!
//! The parser's own reading of words does not know here-documents. In the usual
//! `git commit -m "$(cat <<'EOF' …)"` it would end the substitution at the message's first `)`, and
//! take what follows in backticks for commands.

/// Is called with each substituted script. Returns None if the script does not parse.
type Substitute<'a> = &'a mut dyn FnMut(&str) -> Option<()>;

/// Closing brackets that are tried as the end of one substitution.
const MOST_ENDINGS: usize = 200;

pub fn expand(word: &str, substitute: Substitute) -> String {
    scan(word, true, substitute)
}

/// In a here-document, quotes are ordinary characters.
pub fn expand_document(text: &str, substitute: Substitute) {
    scan(text, false, substitute);
}

fn scan(mut rest: &str, has_quotes: bool, substitute: Substitute) -> String {
    let (mut text, mut in_double) = (String::new(), false);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let is_bare = has_quotes && !in_double;
        // What the piece at the front stands for, and what follows it.
        let (piece, next) = match first {
            '"' if has_quotes => {
                in_double = !in_double;
                ("", after)
            }
            '\'' if is_bare => after.split_once('\'').unwrap_or((after, "")),
            '$' if is_bare && after.starts_with('\'') => until_unescaped('\'', &after[1..]),
            '\\' if after.starts_with('\n') => ("", &after[1..]),
            '\\' if is_bare || after.starts_with(['$', '`', '"', '\\']) => {
                after.split_at(after.ceil_char_boundary(1))
            }
            '`' => {
                let (script, next) = until_unescaped('`', after);
                substitute(&script.replace("\\`", "`"));
                rest.split_at(rest.len() - next.len())
            }
            // `$((` begins arithmetic, which is scanned like ordinary text.
            '$' if after.starts_with('(') && !after.starts_with("((") => {
                let body = &after[1..];
                let mut endings = body.match_indices(')').take(MOST_ENDINGS).map(|(at, _)| at);
                let end = endings.find(|&at| substitute(&body[..at]).is_some());
                rest.split_at(end.map_or(rest.len(), |at| at + "$()".len()))
            }
            _ => rest.split_at(first.len_utf8()),
        };
        text.push_str(piece);
        rest = next;
    }
    text
}

/// The text up to the first `closer` without a backslash before it, and the text after that.
fn until_unescaped(closer: char, text: &str) -> (&str, &str) {
    let mut is_escaped = false;
    let split = text.split_once(|c| {
        let closes = c == closer && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    });
    split.unwrap_or((text, ""))
}
