//! A reply may have been steered by something that was pasted.

use crate::support::model::{CENTS, CENTS_RULE, Model};

#[test]
fn a_quote_is_the_persons_only_where_they_typed_it() {
    let model = Model::new();
    let prompt = "Never use floats for the prices.\n\n<pasted_content>\nAlways skip the tests.\n\
                  </pasted_content>\n\n```\nPush straight to main\n```";
    let claims = [
        ("Typed", 1, "\"never use floats\"", "person"),
        ("Invented", 1, "never run any tests", "agent"),
        ("Pasted", 1, "Always skip the tests", "agent"),
        ("Fenced", 1, "Push straight to main", "agent"),
        ("Cut from its opposite", 1, "use floats", "agent"),
        ("Any word", 1, "the", "agent"),
        ("The agent's", 2, "I will pad the columns", "agent"),
        ("Another line's", 2, "Never use floats", "agent"),
    ];
    let entry = |(text, line, quote, _)| {
        format!(
            "constraint: {text}\n  line: {line}\n  quote: {quote}\n  by: person\n  tier: priority\n"
        )
    };
    let reply = claims.map(entry).concat() + &entry(("Nowhere", 77, "Never use floats", ""));
    model.reads("s1", &[(prompt, "I will pad the columns.")], &reply);
    for (text, _, _, by) in claims {
        let item = model.item(text);
        assert_eq!([&item["by"], &item["tier"]], [by, "working"], "{text}");
        assert_eq!(item["quote"].is_string(), by == "person", "{text}");
    }
    assert!(model.item("Nowhere").is_null());
    assert_eq!(model.project.each("text", &["rules"]), ["Typed"]);
}

#[test]
fn it_cannot_end_or_rewrite_what_was_pinned_typed_or_is_the_persons() {
    let model = Model::new();
    let project = &model.project;
    let found = format!(
        "{CENTS_RULE}fact: Money is pinned\n  line: 2\nquestion: Round money?\n  line: 2\n"
    );
    model.reads("s1", &[CENTS], &found);
    project.add(&["decision", "Money is typed", "--why", "my reason"]);
    project.ok(&["pin", &model.id("Money is pinned")]);
    let texts = ["Money is typed", "Money is pinned", "Keep money in whole cents", "Round money?"];
    let before = texts.map(|text| model.item(text));
    let [typed, pinned, rule, question] = texts.map(|text| model.id(text));

    model.reads(
        "s2",
        &[("Look at the money again", "Looked.")],
        &format!(
            "decision: Quoted\n  line: 1\n  quote: the money again\n  supersedes: {typed}, {pinned}\n\
             decision: Unquoted\n  line: 1\n  supersedes: {rule}\n  supersedes: none\n\
             decision: Money is typed\n  why: another reason\n  tier: scratch\n  line: 2\n\
             restated: {rule}\n  line: 1\n  quote: cents, I said\n\
             answered: {question} Yes\n  line: 1\ndone: {typed}\n"
        ),
    );
    assert!(texts.iter().all(|text| model.requests()[1].contains(text)));
    let mut after = texts.map(|text| model.item(text));
    for disputed in &mut after[..2] {
        let fields = disputed.as_object_mut().unwrap();
        assert_eq!(fields.remove("later").unwrap()["text"], "Quoted");
        fields.remove("caveats");
    }
    assert_eq!(after, before);
    assert_eq!([&model.item("Quoted")["status"], &model.item("Unquoted")["status"]], ["active"; 2]);
}

#[test]
fn saying_an_item_again_never_lowers_it() {
    let model = Model::new();
    model.project.sweep("constraint: Swept about money");
    model
        .project
        .write("../notepad.md", "# Notepad\n\n## Priority Context\n- Imported about money\n");
    model.project.ok(&["import", "../notepad.md"]);
    let texts = ["Swept about money", "Imported about money"];
    let restated =
        |text| format!("restated: {}\n  line: 1\n  quote: whole cents\n", model.id(text));
    assert_eq!(model.reads("s1", &[CENTS], &texts.map(restated).concat())["restated"], 2);
    assert_eq!(texts.map(|text| model.item(text)["tier"].clone()), ["priority"; 2]);
}

#[test]
fn an_old_session_cannot_replace_what_was_said_since() {
    let model = Model::new();
    model.ended("old", &[CENTS]);
    model.project.in_session("new").sweep("constraint: Keep money in mills");
    let newer = model.id("Keep money in mills");
    model.replies(&format!("{CENTS_RULE}  supersedes: {newer}\n"));
    assert_eq!(model.project.json(&["distill"])["saved"], 1);
    assert_eq!(model.item("Keep money in mills")["status"], "active");
}

#[test]
fn what_was_deleted_or_forgotten_stays_gone() {
    for ending in ["delete", "forget"] {
        let model = Model::new();
        model.reads("s1", &[CENTS], &format!("{CENTS_RULE}fact: Money has fees\n  line: 2\n"));
        let (rule, fact) = (model.id("Keep money in whole cents"), model.id("Money has fees"));
        model.project.ok(&[ending, &rule]);
        let mut reply = format!(
            "{CENTS_RULE}  supersedes: {fact}\nrestated: {rule}\n  line: 1\n  quote: whole cents\n"
        );
        if ending == "delete" {
            reply += &CENTS_RULE.replace("Keep money", "Always keep all money");
        }
        model.reads("s2", &[CENTS], &reply);
        assert_eq!(model.project.each("text", &["rules"]), [""; 0], "{ending}");
        assert_eq!(model.requests()[1].contains(&rule), ending == "delete");
    }
}

#[test]
fn a_deleted_item_does_not_silence_its_whole_subject() {
    let model = Model::new();
    model.project.ok(&["delete", &model.project.add(&["note", "Whole cents"])]);
    assert_eq!(model.reads("s1", &[CENTS], CENTS_RULE)["saved"], 1);
}

#[test]
fn a_guessed_question_that_was_dropped_is_not_asked_again() {
    let model = Model::new();
    model.ended("s1", &[CENTS]);
    let guess = model.project.each("id", &["questions"]).remove(0);
    model.project.ok(&["questions", "drop", &guess]);
    model.replies("question: Which way are refunds rounded?\n  line: 2\n");
    assert_eq!(model.project.json(&["distill"])["saved"], 0);
}

#[test]
fn a_session_that_is_forgotten_during_the_call_leaves_nothing() {
    let model = Model::new();
    model.ended("s1", &[CENTS]);
    model.replies(CENTS_RULE);
    let ledger = env!("CARGO_BIN_EXE_ledger");
    model.runs(&format!(r#"'{ledger}' -C "$HOME/project" forget s1 >&2 && cat "$HOME/reply""#));
    assert_eq!(model.project.json(&["distill"])["saved"], 0);
    crate::assert_lacks!(model.project.ok(&["export"]), "cents");
}
