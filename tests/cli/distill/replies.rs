//! How a reply is read. Only `none` means that there is nothing.

use crate::support::model::{CENTS, CENTS_RULE, Model};
use crate::{assert_has, assert_lacks};

#[test]
fn a_finding_reads_the_same_however_a_model_dresses_it() {
    let doubt = "Okay, let me look.\nDecision: maybe they chose floats? No, wait.\n";
    let draft = "fact: It may be floats\n  line: 1\n";
    let numbered = "1. **Constraint**: Keep money in whole cents\n   - **Line**: 1\n   \
                    - **Quote**: \"money stays in whole cents\"\n";
    for reply in [
        format!("Here is the list:\n\n```\n{CENTS_RULE}```\nThat is all."),
        format!("<think>\n{draft}</think>\n{CENTS_RULE}"),
        format!("{draft}</think>\n{CENTS_RULE}"),
        format!("[THINK]{draft}Good.[/THINK]{CENTS_RULE}"),
        format!("\x1b[90mThinking...\n{draft}...done thinking.\n\n\x1b[0m{CENTS_RULE}"),
        format!("{doubt}\n{CENTS_RULE}"),
        format!("\u{feff}{}", CENTS_RULE.replace('\n', "\r\n")),
        format!("{CENTS_RULE}  why: n/a\n  before: edit [\nquestion: none\n"),
        format!("{CENTS_RULE}  why: not </think>\n"),
        CENTS_RULE.replace("  ", ""),
        CENTS_RULE.replace("line: 1", "Line: [1]").replace("constraint:", "- **Constraint:**"),
        numbered.to_owned(),
        format!("10) {CENTS_RULE}"),
    ] {
        let model = Model::new();
        assert_eq!(model.reads("s1", &[CENTS], &reply)["saved"], 1, "{reply}");
        assert_eq!(model.item("Keep money in whole cents")["by"], "person", "{reply}");
    }
}

#[test]
fn a_reply_that_cannot_be_taken_leaves_the_session_unread() {
    let model = Model::new();
    model.ended("s1", &[CENTS]);
    let wrapped = CENTS_RULE.replacen("whole", "who\x1b[3D\x1b[K\nwhole", 1);
    for (reply, explanation) in [
        ("", "no reply"),
        ("<think>\nNothing here.\n</think>\n", "an empty reply"),
        (&format!("Thinking...\n{CENTS_RULE}"), "while it was thinking"),
        (&wrapped, "--nowordwrap"),
        (&CENTS_RULE.replace("line: 1", "line: 40"), "not shown"),
        ("fact: Fees are in cents\n  line: 0\n", "not shown"),
        ("restated: 4be1c07a\n  line: 1\n  quote: whole cents\n", "not shown"),
        ("**Constraints:**\n- Keep money in cents (line 1)\n\n**Failed:**\nNone\n", "no sense"),
        ("None\n- Keep money in cents", "no sense"),
        (
            r#"{"constraints": [{"text": "Keep money in cents", "line": 1}], "answered": []}"#,
            "no sense",
        ),
        (r#"{"error": {"type": "overloaded"}}"#, "no sense"),
        ("{}", "no sense"),
        ("Hmm.\nDecision: maybe floats? No, wait.", "no sense"),
        ("Note: I could not read the session.", "no sense"),
        ("fact: what was found\n  line: N", "no sense"),
    ] {
        model.replies(reply);
        let output = model.project.run(&["distill", "--json"], "");
        // Entries that were understood and refused get only a warning.
        assert_eq!(output.code, Some((explanation != "not shown").into()), "{reply}");
        assert_has!(output.stderr, explanation);
        assert_has!(output.stdout, r#""saved": 0"#, r#""left": 1"#);
    }
    assert_lacks!(model.project.run(&["distill"], "").stdout, "Found nothing");
    model.replies(CENTS_RULE);
    assert_eq!(model.project.json(&["distill"])["saved"], 1);
}

#[test]
fn none_means_nothing() {
    let model = Model::new();
    model.ended("s1", &[CENTS]);
    for reply in [
        "None.",
        "```\nnone\n```",
        "**none**\n\nThe session was routine.",
        "constraint: none\nquestion: None",
        "<think>\nfact: It may be floats\n</think>\nnone",
    ] {
        model.replies(reply);
        let counts = model.project.json(&["distill", "s1"]);
        assert_eq!([&counts["sessions"], &counts["saved"]], [1, 0], "{reply}");
    }
}
