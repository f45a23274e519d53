//! Text that someone has ~~struck through~~.

/// What is left of a line and what was struck from it, if anything was. Markdown would refuse a
/// stray space inside the tildes, and would take single ones, which people mean as "about" or "home".
pub fn split(line: &str) -> Option<(String, String)> {
    let (mut left, mut struck, mut done) = (String::new(), String::new(), 0);
    for [start, end] in marks(line).as_chunks().0 {
        let (inside, after) = (&line[start + 2..*end], &line[end + 2..]);
        // As in `a ~~ b and c ~~ d`.
        let is_operator = inside.starts_with(' ')
            && inside.ends_with(' ')
            && after.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '\'');
        if !is_operator && inside.contains(|c| c != '~') {
            left.push_str(&line[done..*start]);
            struck.extend([inside.trim(), " "]);
            done = end + 2;
        }
    }
    (done > 0).then(|| (left + &line[done..], struck))
}

/// Where each `~~` is, but for those between backticks.
fn marks(line: &str) -> Vec<usize> {
    let (mut marks, mut at) = (Vec::new(), 0);
    for (place, piece) in line.split('`').enumerate() {
        if place % 2 == 0 {
            marks.extend(piece.match_indices("~~").map(|(mark, _)| at + mark));
        }
        at += piece.len() + 1;
    }
    marks
}

/// Whether nothing is left of a line but its timestamp, its label and what stands in brackets.
pub fn is_all(line: &str) -> bool {
    let Some((left, _)) = split(line) else { return false };
    let (mut depth, mut outside) = (0, String::new());
    for c in left.chars() {
        depth += i32::from("([".contains(c));
        outside.extend((depth <= 0).then_some(c));
        depth -= i32::from(")]".contains(c));
    }
    !outside.split_once(':').map_or(&*outside, |(_, value)| value).contains(char::is_alphanumeric)
}

/// The line without what was struck from it.
pub fn left(line: &str) -> String {
    split(line).map_or_else(|| line.to_owned(), |(left, _)| crate::text::inline(&left))
}
