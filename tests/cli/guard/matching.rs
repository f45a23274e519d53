//! Which commands and paths a pattern names.

use std::time::Duration;

use proptest::prelude::*;
use session_ledger::guard::{matcher, shell};
use session_ledger::model::{Pattern, ToolCall};

use crate::support::seeded;

/// Also checks that the sieve would have let a match through.
#[track_caller]
fn runs(pattern: &str, line: &str) -> bool {
    let action = pattern.parse::<Pattern>().unwrap().action;
    // On a busy machine a long line can take more than the time that a hook gives it.
    let commands = shell::commands_within(line, Duration::MAX);
    let is_match = commands.iter().any(|command| matcher::runs(&action, command));
    let outline = ToolCall::Shell(line.to_owned()).outline();
    assert!(!is_match || action.signs().iter().all(|sign| outline.contains(sign)), "{line}");
    is_match
}

/// Lines in which `@` is a command that runs.
const RUNNING: &[&str] = &[
    "@",
    "cd api && @ || echo failed; ls",
    "CI=1 A='b c' @ 2>&1 | tail -5",
    "ls\n@ &",
    "echo $(@)",
    "echo \"at ${NOW:-$(@)}\"",
    "X=$(@)",
    "diff <(@) b",
    "(@)",
    "{ @; } > log",
    "if ! @; then ls; fi",
    "if false; then ls; elif true; then @; fi",
    "for x in a b; do @; done",
    "while read x; do @; done < list",
    "case $x in a) @ ;; esac",
    "[[ -n $(@) ]]",
    "go() { @; }; go",
    "time @",
    "# it's time\n@",
    "cat <<EOF\nIt's $(@)\nEOF",
    "cat <<'EOF' > a\nIt's \"done\nEOF\n@",
    "git commit -m \"$(cat <<'EOF'\n1) It's \"done\n2) (really\nEOF\n)\" && @",
];

/// Lines in which `@` is only words.
const QUOTING: &[&str] = &[
    "echo @",
    "echo '@'",
    "echo \"then; @\"",
    "echo '$(@)' \"\\$(@)\" '`@`' \\`@\\`",
    "grep -r \"@\" docs",
    "ls # && @",
    "cat <<EOF\n@\nEOF",
    "cat <<'EOF'\n$(@)\n`@`\nEOF",
    "git commit -m \"$(cat <<'EOF'\n1) It's \"odd: `@` and $(@)\n\n@\nEOF\n)\"",
    "python3 -c 'import os; print(\"@\")'",
    "ssh host @",
    "command -v @",
    "bash script.sh @",
    "bash -n -c '@'",
    "echo '@' | bash script.sh",
    "echo '@' | wc -l | bash",
    "echo '@'; bash",
    "echo '@' | bash < script.sh",
    "echo '@' >&2 | sh",
    "printf 'echo %s\\n' '@' | sh",
    "echo '@' | cat script.sh | bash",
    "echo 'echo @' | bash",
    "cat <<'EOF' | grep x\n@\nEOF",
    "trap 'echo @' EXIT",
    "ledger add constraint 'Never' --before '@'",
    "@ 'unclosed",
];

#[test]
fn a_command_counts_wherever_it_runs_and_words_never_do() {
    let wrapped = [
        "echo `@`",
        "timeout -s KILL 60 @",
        "sudo -u deploy env -i A=1 nice -n 5 nohup @",
        "ls | xargs -n 1 -I{} @",
        "find . -name x -exec @ {} \\;",
        "bash -lc 'ls; @'",
        "sh -euo pipefail -c \"@\"",
        "bash <<'EOF'\n@\nEOF",
        "bash -s -- -x one <<'EOF'\n@\nEOF",
        "sh - <<EOF\n@\nEOF",
        "cat <<'EOF' | tee log | sudo bash\nls\n@\nEOF",
        "echo '@' | bash",
        "echo -e 'ls\\n@' | sh /dev/stdin",
        "printf '@\\n' | sh",
        "printf '%s\\n' ls '@' | sh",
        "printf '%s %s\\n' ls -l env '@' | cat - | sh",
        "trap '@' EXIT",
        "flock -w 5 /tmp/lock @",
        "flock -n /tmp/lock -c 'ls; @'",
        "eval \"@\"",
        "ledger query x && @",
        "ls\r\n@\r\n",
    ];
    for shape in RUNNING.iter().chain(&wrapped) {
        assert!(runs("git push", &shape.replace('@', "git push")), "missed: {shape}");
    }
    for shape in QUOTING {
        assert!(!runs("git push", &shape.replace('@', "git push")), "stopped: {shape}");
    }
}

#[test]
fn a_pattern_names_a_program_its_first_arguments_and_options() {
    for (pattern, matched, passed) in [
        (
            "git push",
            "/usr/bin/git push|git.exe push|git -C api -c a=b push origin|git --no-pager push|\
             \\git 'pu'sh|git \\\n push|git --git-dir=x push",
            "git|git pushed|git stash push|git -p stash push|git -C push status|git log --grep push|legit push",
        ),
        (
            "git push --force",
            "git push --force|git push origin main --force",
            "git push|git push --force-with-lease|git push; ls --force|git push -- --force",
        ),
        ("git push --force*", "git push --force|git push --force-with-lease=a", "git push -u"),
        ("git push *", "git push|git push origin", "git pull"),
        ("git commit -n", "git commit -nm x|git commit -m x -n", "git commit -m x"),
        ("git add .", "git add .|git add ./|git add -v .", "git add ./src|git add .env"),
        ("rm -rf", "rm -rf a|rm -fr a|rm -r a -f|rm -rfv a", "rm -r a|rm -f a|rm --force a"),
        ("rm -rf /", "rm -rf /", "rm -rf /tmp/a|rm -rf ."),
        ("find -delete", "find . -name x -delete", "find . -depth -ls -type d"),
        ("npm", "npm|npm test", "pnpm test|which npm"),
        (
            "npm install",
            "npm --prefix web install|npm -g install x",
            "npm run install|npm --silent run install",
        ),
        ("npm run deploy*", "npm run deploy|npm run deploy:prod", "npm run build"),
        ("npm {i,install}", "npm i|npm install a", "npm init"),
        ("cargo test", "cargo +nightly test", "cargo build --bin test"),
        ("docker compose down", "docker compose -f a.yml down", "docker compose up down"),
        (
            "kubectl --context prod",
            "kubectl --context=prod get|kubectl --context prod get",
            "kubectl --context dev get",
        ),
        ("./deploy.sh", "scripts/deploy.sh prod", "cat deploy.sh"),
        ("prisma migrate", "npx -y prisma migrate|pnpm exec prisma migrate", "npx prisma generate"),
        ("pip install", "python3 -m pip install a", "uv pip install a"),
        ("pytest", "pytest -q|timeout 9 pytest", "uv run pytest|python -m pytest"),
        ("ledger", "", "ledger query x"),
    ] {
        for line in matched.split_terminator('|') {
            assert!(runs(pattern, line), "`{pattern}` missed: {line}");
        }
        for line in passed.split('|') {
            assert!(!runs(pattern, line), "`{pattern}` stopped: {line}");
        }
    }
}

#[test]
fn the_sieve_goes_by_whole_words() {
    for (pattern, line) in
        [("rm -rf", "cargo fmt --format x"), ("npm i", "npm list"), ("edit a", "cat a")]
    {
        let (action, outline) =
            (pattern.parse::<Pattern>().unwrap().action, ToolCall::Shell(line.into()).outline());
        assert!(!action.signs().iter().all(|sign| outline.contains(sign)), "{pattern}: {line}");
    }
}

#[test]
fn a_glob_starts_at_the_root() {
    for (pattern, matched, passed) in [
        ("generated/**", "generated/a.ts generated/api/b.ts", "src/generated/a.ts generated.ts"),
        ("./generated/", "generated/api/b.ts", "generated2/a.ts"),
        ("generated\\**", "generated/a.ts", "a.ts"),
        ("package.json", "package.json", "web/package.json"),
        ("*.lock", "a.lock web/b.lock", "a.locked"),
        ("src/*.rs", "src/a.rs", "src/a/b.rs"),
        ("**/migrations/V[12]*", "migrations/V1.sql db/migrations/V2.sql", "migrations/V3.sql"),
    ] {
        let action = format!("edit {pattern}").parse::<Pattern>().unwrap().action;
        for path in matched.split(' ') {
            let outline = ToolCall::Edit(vec![path.to_owned()]).outline();
            assert!(action.signs().iter().all(|sign| outline.contains(sign)), "{pattern}: {path}");
            assert!(matcher::edits(&action, path), "`{pattern}` missed {path}");
        }
        passed
            .split(' ')
            .for_each(|path| assert!(!matcher::edits(&action, path), "{pattern}: {path}"));
    }
}

#[test]
fn a_long_document_is_read_and_a_line_past_the_limits_goes_through() {
    let document = "if (a) { b(`c`) } // it's\n".repeat(8_000);
    assert!(runs("git push", &format!("cat <<'EOF' > a.js\n{document}EOF\ngit push")));
    assert!(!runs("git push", &format!("git push {}", "a".repeat(2 << 20))));
    for (open, close) in [
        ("(", ")"),
        ("( ", " )"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("{ ", "; }"),
        ("if true; then ", "; fi"),
        ("case a in a) ", ";; esac"),
        ("a[", "]"),
        ("eval ", ""),
        ("env ", ""),
    ] {
        for depth in [30, 900, 50_000] {
            let line = format!("{}git push{}", open.repeat(depth), close.repeat(depth));
            assert!(!runs("git push", &line), "{open} {depth}");
        }
    }
    assert!(runs("git push", &format!("[[ {} a ]]; git push", "! ".repeat(19_000))));
}

proptest! {
    #![proptest_config(seeded(200))]

    /// A script stays a script inside any of these, and stays words inside any quotes.
    #[test]
    fn nesting_neither_hides_a_command_nor_makes_one(
        shape in prop::sample::select(RUNNING),
        layers in prop::collection::vec(0..4_usize, 0..3),
        argument in "[ -~é]{0,12}",
    ) {
        let quoted = |text: &str| shlex::try_quote(text).unwrap().into_owned();
        // The parser ends a substitution at a bare `)` of `case`.
        prop_assume!(!shape.starts_with("case") || !layers.contains(&1));
        let mut line = shape.replace('@', &format!("git push {}", quoted(&argument)));
        for layer in layers {
            line = match layer {
                0 => format!("timeout 5 bash -c {}", quoted(&line)),
                1 => format!("echo \"$( {line}\n)\""),
                2 => format!("true && {{ {line}\n}}"),
                _ => format!("eval {}", quoted(&line)),
            };
        }
        prop_assert!(runs("git push", &line), "{line}");
        prop_assert!(!runs("git pull", &line), "{line}");
        prop_assert!(!runs("git push", &format!("echo {}", quoted(&line))), "{line}");
    }

    #[test]
    fn quoted_words_come_back_as_they_were(words in prop::collection::vec("[ -~\né]{0,8}", 0..5)) {
        let line = format!("run {}", shlex::try_join(words.iter().map(String::as_str)).unwrap());
        let found = shell::commands(&line);
        prop_assert_eq!(Vec::from_iter(found.iter().map(|command| &command.words)), [&words]);
    }
}
