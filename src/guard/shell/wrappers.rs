//! Programs that run another command: `timeout 5 git push`, `bash -c "…"`, `npx prisma …`.

use crate::model::pattern::is_option;

pub enum Inner<'a> {
    Command { words: &'a [String], is_runner: bool },
    Script(String),
}

/// Each wrapper, with those of its options that take the next word as their value.
const WRAPPERS: [(&str, &str); 19] = [
    ("builtin", ""),
    ("caffeinate", "-t -w"),
    ("command", ""),
    ("corepack", ""),
    ("doas", "-u -C"),
    ("env", "-u --unset -C --chdir"),
    ("exec", "-a"),
    ("flock", "-w --wait --timeout -E --conflict-exit-code"),
    ("gtimeout", "-k --kill-after -s --signal"),
    ("ionice", "-c -n"),
    ("nice", "-n --adjustment"),
    ("nohup", ""),
    ("rtk", ""),
    ("setsid", ""),
    ("stdbuf", "-i -o -e"),
    ("sudo", "-u --user -g --group -p -C -D -R -T -U"),
    ("time", "-f --format -o --output"),
    ("timeout", "-k --kill-after -s --signal"),
    ("xargs", "-a -d -E -I -L -n -P -s --max-args --max-procs"),
];

/// Each package runner, with the word that makes it one if it needs any.
const RUNNERS: [(&str, &[&str]); 13] = [
    ("bundle", &["exec"]),
    ("bunx", &[]),
    ("mise", &["exec", "x"]),
    ("npm", &["exec"]),
    ("npx", &[]),
    ("pnpm", &["exec", "dlx"]),
    ("pnpx", &[]),
    ("poetry", &["run"]),
    ("python", &["-m"]),
    ("python3", &["-m"]),
    ("uv", &["run"]),
    ("uvx", &[]),
    ("yarn", &["exec", "dlx"]),
];
const RUNNER_VALUES: &str = "-p --package --python --with --from --project --directory --extra";

const SHELLS: [&str; 5] = ["bash", "dash", "ksh", "sh", "zsh"];

/// The commands that a wrapper program runs. `input` is the text that it is fed.
pub fn inner<'a>(program: &str, words: &'a [String], input: Option<&str>) -> Vec<Inner<'a>> {
    let command = |words| Inner::Command { words, is_runner: false };
    let inner = match program {
        "find" => {
            let actions = words.split(|word| word == "-exec" || word == "-execdir").skip(1);
            let ends = |word: &String| word == ";" || word == "+";
            return actions.filter_map(|action| action.split(ends).next()).map(command).collect();
        }
        "eval" => Some(Inner::Script(words.join(" "))),
        "trap" => past_options(words, "").first().cloned().map(Inner::Script),
        "flock" => wrapped(program, words).map(|rest| match rest {
            [option, script] if option == "-c" || option == "--command" => {
                Inner::Script(script.clone())
            }
            _ => command(rest),
        }),
        "watch" => Some(Inner::Script(past_options(words, "-n --interval").join(" "))),
        // These only say where the program is.
        "command" if words.first().is_some_and(|word| word.eq_ignore_ascii_case("-v")) => None,
        _ if SHELLS.contains(&program) => script_of(words, input).map(Inner::Script),
        _ => wrapped(program, words).map(command).or_else(|| {
            run_by(program, words).map(|words| Inner::Command { words, is_runner: true })
        }),
    };
    Vec::from_iter(inner)
}

/// What a program prints, if it only passes on its words or its input. A shell may be next in the pipe.
pub fn printed(program: &str, words: &[String], input: Option<String>) -> Option<String> {
    let text = match (program, past_options(words, "")) {
        ("cat", []) | ("tee", _) => return input,
        ("cat", [file]) if file == "-" => return input,
        ("echo", words) => words.join(" "),
        ("printf", [format, values @ ..]) => formatted(format, values),
        _ => return None,
    };
    Some(text.replace("\\n", "\n"))
}

/// Each `%s` takes the next value, and the format is used again while values are left.
fn formatted(format: &str, values: &[String]) -> String {
    let pieces: Vec<_> = format.split("%s").collect();
    if pieces.len() == 1 || values.is_empty() {
        return pieces.concat();
    }
    let filled = values.chunks(pieces.len() - 1).flat_map(|values| {
        let values = values.iter().map(String::as_str).chain(std::iter::repeat(""));
        pieces.iter().zip(values).flat_map(|(piece, value)| [*piece, value])
    });
    // A long format with many values would multiply.
    filled.flat_map(str::chars).take(super::MOST_BYTES).collect()
}

fn wrapped<'a>(program: &str, words: &'a [String]) -> Option<&'a [String]> {
    let (_, valued) = WRAPPERS.iter().find(|(name, _)| *name == program)?;
    let rest = past_options(words, valued);
    let variables = rest.iter().take_while(|word| word.contains('=')).count();
    let duration_or_lock = usize::from(program.ends_with("timeout") || program == "flock");
    rest.get(variables + duration_or_lock..)
}

fn run_by<'a>(program: &str, words: &'a [String]) -> Option<&'a [String]> {
    let (_, verbs) = RUNNERS.iter().find(|(name, _)| *name == program)?;
    let rest = match words.split_first()? {
        _ if verbs.is_empty() => words,
        (verb, rest) if verbs.contains(&verb.as_str()) => rest,
        _ => return None,
    };
    Some(past_options(rest, RUNNER_VALUES))
}

/// What a shell is given to run: the word after `-c`, or with no file named, its input.
fn script_of(words: &[String], input: Option<&str>) -> Option<String> {
    let rest = past_options(words, "-o -O -eo -euo -euxo --rcfile");
    let options = &words[..words.len() - rest.len()];
    let has = |letter| {
        options
            .iter()
            .any(|word| !word.starts_with("--") && word.starts_with('-') && word.contains(letter))
    };
    match rest.first() {
        // `-n` only checks the syntax.
        _ if has('n') => None,
        Some(script) if has('c') => Some(script.clone()),
        Some(file) if !has('s') && file != "-" && file != "/dev/stdin" => None,
        _ => input.map(str::to_owned),
    }
}

fn past_options<'a>(mut words: &'a [String], valued: &str) -> &'a [String] {
    while let Some((first, rest)) = words.split_first() {
        words = match first.as_str() {
            "--" => return rest,
            option if valued.split_whitespace().any(|name| name == option) => {
                rest.get(1..).unwrap_or_default()
            }
            option if is_option(option) => rest,
            _ => break,
        };
    }
    words
}
