//! Finds a file in a summary, which may shorten its path or spell it with backslashes.

use memchr::memmem;

use super::{Finding, Verdict};

pub fn find<'a>(summary: &'a str, path: &str, namesakes: &[&str]) -> Finding<'a> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let places = memmem::find_iter(summary.as_bytes(), name).filter(|_| !name.is_empty());
    let mentions = places.filter_map(|at| mention(summary, at, at + name.len()));
    let judged = mentions.map(|mention| {
        let own = agreement(mention, path);
        let rival = namesakes
            .iter()
            .filter(|other| **other != path)
            .map(|other| agreement(mention, other))
            .max();
        let verdict = match rival {
            Some(rival) if rival > own => return Finding::LOST,
            Some(rival) if rival == own => Verdict::Partial,
            _ if own.is_whole => Verdict::Kept,
            _ => Verdict::Partial,
        };
        Finding::new(verdict, mention)
    });
    judged.min_by_key(|found| found.verdict).unwrap_or(Finding::LOST)
}

/// The path that ends in the name at `start..end`, unless that is part of a longer name.
fn mention(summary: &str, start: usize, end: usize) -> Option<&str> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let (before, after) = (&summary[..start], &summary[end..]);
    let goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(in_name);
    if goes_on || before.ends_with(|c| in_name(c) || c == '.') {
        return None;
    }
    if !before.ends_with(['/', '\\']) {
        return Some(&summary[start..end]);
    }
    let outside = before.trim_end_matches(|c: char| !c.is_whitespace() && !"`\"'*".contains(c));
    Some(summary[outside.len()..end].trim_start_matches(['(', '[']))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Agreement {
    /// Whether one path is the other's ending, so that both can mean one file.
    is_whole: bool,
    /// How many parts agree, from the end.
    parts: usize,
    /// Whether they are all that the file's path has.
    is_complete: bool,
}

fn agreement(mention: &str, path: &str) -> Agreement {
    let is_spelt_out = |part: &&str| !matches!(*part, "" | "." | ".." | "..." | "…" | "~" | "@");
    let mentioned = mention.rsplit(['/', '\\']).take_while(is_spelt_out);
    let pairs = mentioned.zip(path.rsplit('/'));
    let parts = pairs.clone().take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    Agreement {
        is_whole: parts == pairs.count(),
        parts,
        is_complete: parts == path.split('/').count(),
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Kept, Lost, Partial};
    use super::*;

    #[test]
    fn a_shortened_path_is_kept_and_a_namesake_is_not() {
        let cases: &[(&str, &[&str], Verdict)] = &[
            ("Edited `pay.rs`.", &[], Kept),
            ("see /home/jo/app/src/api/pay.rs:14", &[], Kept),
            (r"C:\app\src\api\pay.rs", &[], Kept),
            ("(.../api/pay.rs)", &["src/web/pay.rs"], Kept),
            ("修改了pay.rs文件", &[], Kept),
            ("Edited pay.rs", &["src/web/pay.rs"], Partial),
            ("Edited lib/pay.rs", &[], Partial),
            ("Edited web/pay.rs", &["src/web/pay.rs"], Lost),
            ("repay.rs, pay.rs.bak, old.pay.rs and pay.rst", &[], Lost),
        ];
        for (summary, namesakes, verdict) in cases {
            assert_eq!(find(summary, "src/api/pay.rs", namesakes).verdict, *verdict, "{summary}");
        }
    }
}
