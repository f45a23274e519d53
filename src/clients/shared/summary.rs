//! Takes the client's own wording off a compaction's summary.

/// How the lines that clients put before a summary begin.
const OPENINGS: [&str; 5] = [
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "<system-reminder>",
    "<tools-used-before-summary>",
    "</system-reminder>",
];

/// How the lines that clients put after a summary begin.
const CLOSINGS: [&str; 6] = [
    "If you need specific details from before compaction",
    "Please continue the conversation from where",
    "Continue the conversation from where",
    "The messages after this summary are the most recent",
    "Recent messages are preserved verbatim",
    "You are running in autonomous/proactive mode",
];

/// The summariser's own words, from a transcript's row or from a hook's raw copy.
pub fn bare_summary(text: &str) -> &str {
    let mut text = text.trim();
    let is_tagged = text.starts_with("<analysis>") || text.starts_with("<summary>");
    let after_analysis = text.split_once("</analysis>").map_or(text, |(_, rest)| rest);
    if is_tagged && let Some((_, inside)) = after_analysis.split_once("<summary>") {
        return inside.rsplit_once("</summary>").map_or(inside, |(summary, _)| summary).trim();
    }
    while let Some((first, rest)) = text.split_once('\n')
        && OPENINGS.iter().any(|opening| first.starts_with(opening))
    {
        text = rest.trim_start();
    }
    while let Some((rest, last)) = text.rsplit_once('\n')
        && CLOSINGS.iter().any(|closing| last.starts_with(closing))
    {
        text = rest.trim_end();
    }
    text.strip_prefix("Summary:").unwrap_or(text).trim_start()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_summarisers_words_stay() {
        let [claude, codex, open, tools, close] = OPENINGS;
        let [details, _, carry_on, ..] = CLOSINGS;
        for text in [
            "one\ntwo".to_owned(),
            "<analysis>a <summary> is due</analysis>\n<summary>\none\ntwo\n</summary>".to_owned(),
            format!("{codex}:\none\ntwo"),
            format!(
                "{claude}.\n\n{open}\n{tools}\n{close}\nSummary:\none\ntwo\n\n{details}\n{carry_on}"
            ),
        ] {
            assert_eq!(bare_summary(&text), "one\ntwo", "{text}");
        }
        let quoting = format!("Analysis:\n{details}\nSummary:\nuses <summary> tags");
        assert_eq!(bare_summary(&format!("{claude}:\n{quoting}")), quoting);
    }
}
