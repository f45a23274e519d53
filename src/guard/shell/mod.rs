//! The commands that a shell line runs.

mod word;
mod wrappers;

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use brush_parser::ast::IoFileRedirectKind::{Append, DuplicateOutput, Read, Write};
use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Part, CompoundCommand, IoRedirect};
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};

use crate::model::pattern::program_name;
use wrappers::Inner;

/// Bytes parsed for one line, counting those of substitutions and `bash -c` again.
pub const MOST_BYTES: usize = 1 << 20;

/// How deep blocks may nest, and scripts within scripts. The parser backtracks at each level.
const MOST_DEPTH: usize = 8;

/// The tokenizer recurses at each `$(`, `${` or `$[`, and the parser at worst at each token.
const MOST_EXPANSIONS: usize = 1_000;
const MOST_TOKENS: usize = 20_000;

/// Room for that much recursion. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// A timeout, in case a line within these limits is still slow to parse.
const DEADLINE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    /// As [`program_name`] gives it.
    pub program: String,
    /// Without their quotes. An expansion stays as it was written.
    pub words: Vec<String>,
    /// The folder that it runs in, after any `cd` earlier in the line.
    pub folder: PathBuf,
    /// Whether a package runner such as `npx` starts it.
    pub is_through_runner: bool,
}

/// In the order in which they run. A line that cannot be parsed, or is past a limit, gives none.
pub fn commands(line: &str) -> Vec<Command> {
    commands_within(line, DEADLINE)
}

pub fn commands_within(line: &str, deadline: Duration) -> Vec<Command> {
    let (line, (sender, receiver)) = (line.to_owned(), mpsc::channel());
    let read = move || {
        let mut reader = Reader { bytes_left: MOST_BYTES, ..Reader::default() };
        reader.script(&line);
        sender.send(reader.commands)
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(read).ok();
    receiver.recv_timeout(deadline).unwrap_or_default()
}

#[derive(Default)]
struct Reader {
    commands: Vec<Command>,
    folder: PathBuf,
    depth: usize,
    bytes_left: usize,
}

impl Reader {
    /// Reads a script that runs in a shell of its own. None if it cannot be parsed.
    fn script(&mut self, text: &str) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(text.len())?;
        let program = (self.depth < MOST_DEPTH).then(|| parse(text))??;
        self.depth += 1;
        self.subshell(&program.complete_commands);
        self.depth -= 1;
        Some(())
    }

    fn subshell<'a>(&mut self, lists: impl IntoIterator<Item = &'a ast::CompoundList>) {
        let folder = self.folder.clone();
        self.lists(lists);
        self.folder = folder;
    }

    fn lists<'a>(&mut self, lists: impl IntoIterator<Item = &'a ast::CompoundList>) {
        let items = lists.into_iter().flat_map(|list| &list.0);
        for (_, pipeline) in items.flat_map(|item| item.0.iter()) {
            let mut piped = None;
            for command in &pipeline.seq {
                piped = self.command(command, piped);
            }
        }
    }

    /// What it prints, if that is written out in the line. `piped` is the same of the one before.
    fn command(&mut self, command: &ast::Command, piped: Option<String>) -> Option<String> {
        let redirects = match command {
            ast::Command::Simple(simple) => return self.simple(simple, piped),
            // Assume that a function defined in the line is also called.
            ast::Command::Function(ast::FunctionDefinition {
                body: ast::FunctionBody(compound, redirects),
                ..
            })
            | ast::Command::Compound(compound, redirects) => {
                self.compound(compound);
                redirects
            }
            ast::Command::ExtendedTest(test, redirects) => {
                self.word(&test.expr.to_string());
                redirects
            }
        };
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect);
        }
        None
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::Arithmetic(sum) => drop(self.word(&sum.expr.value)),
            CompoundCommand::ArithmeticForClause(clause) => self.lists([&clause.body.list]),
            CompoundCommand::BraceGroup(group) => self.lists([&group.list]),
            CompoundCommand::Subshell(subshell) => self.subshell([&subshell.list]),
            CompoundCommand::ForClause(clause) => {
                clause.values.iter().flatten().for_each(|value| drop(self.word(&value.value)));
                self.lists([&clause.body.list]);
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value.value);
                self.lists(clause.cases.iter().flat_map(|case| &case.cmd));
            }
            CompoundCommand::IfClause(clause) => {
                self.lists([&clause.condition, &clause.then]);
                for other in clause.elses.iter().flatten() {
                    self.lists(other.condition.iter().chain([&other.body]));
                }
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.lists([&clause.0, &clause.1.list]);
            }
            CompoundCommand::Coprocess(coprocess) => drop(self.command(&coprocess.body, None)),
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, mut input: Option<String>) -> Option<String> {
        let mut words = Vec::new();
        for part in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.part(part, &mut input);
        }
        words.extend(simple.word_or_name.iter().map(|name| self.word(&name.value)));
        for part in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            words.extend(self.part(part, &mut input));
        }
        self.run(&words, input.as_deref(), false);
        let is_piped = !simple.suffix.iter().flat_map(|suffix| &suffix.0).any(redirects_output);
        let (first, words) = words.split_first().filter(|_| is_piped)?;
        wrappers::printed(&program_name(first), words, input)
    }

    /// The word, if the part is one. A here-document or here-string becomes the `input`.
    fn part(&mut self, part: &Part, input: &mut Option<String>) -> Option<String> {
        match part {
            Part::Word(word) | Part::AssignmentWord(_, word) => {
                return Some(self.word(&word.value));
            }
            Part::ProcessSubstitution(_, subshell) => self.subshell([&subshell.list]),
            Part::IoRedirect(redirect @ IoRedirect::File(None | Some(0), Read, _)) => {
                *input = self.redirect(redirect);
            }
            Part::IoRedirect(redirect) => *input = self.redirect(redirect).or(input.take()),
        }
        None
    }

    /// The text that it feeds to the command, if that is in the line.
    fn redirect(&mut self, redirect: &IoRedirect) -> Option<String> {
        use ast::IoFileRedirectTarget::{Duplicate, Fd, Filename, ProcessSubstitution};
        match redirect {
            IoRedirect::HereDocument(_, here) => {
                if here.requires_expansion {
                    word::expand_document(&here.doc.value, &mut |script| self.script(script));
                }
                return Some(here.doc.value.clone());
            }
            IoRedirect::HereString(_, word) => return Some(self.word(&word.value)),
            IoRedirect::File(_, _, Filename(word) | Duplicate(word))
            | IoRedirect::OutputAndError(word, _) => drop(self.word(&word.value)),
            IoRedirect::File(_, _, ProcessSubstitution(_, inner)) => self.subshell([&inner.list]),
            IoRedirect::File(_, _, Fd(_)) => {}
        }
        None
    }

    /// A word without its quotes, after reading the commands that are substituted into it.
    fn word(&mut self, written: &str) -> String {
        word::expand(written, &mut |script| self.script(script))
    }

    fn run(&mut self, words: &[String], input: Option<&str>, is_through_runner: bool) {
        let Some((first, words)) = words.split_first().filter(|_| self.depth <= MOST_DEPTH) else {
            return;
        };
        let (program, folder) = (program_name(first), self.folder.clone());
        if matches!(program.as_str(), "cd" | "pushd") {
            self.folder.extend(words.iter().find(|word| !word.starts_with('-')));
        }
        let inner = wrappers::inner(&program, words, input);
        self.commands.push(Command { program, words: words.to_vec(), folder, is_through_runner });
        for inner in inner {
            match inner {
                Inner::Script(text) => drop(self.script(&text)),
                Inner::Command { words, is_runner } => {
                    self.depth += 1;
                    self.run(words, input, is_through_runner || is_runner);
                    self.depth -= 1;
                }
            }
        }
    }
}

fn parse(text: &str) -> Option<ast::Program> {
    let expansions = ["$(", "${", "$["].map(|opening| text.matches(opening).count());
    if expansions.iter().sum::<usize>() > MOST_EXPANSIONS {
        return None;
    }
    let options = ParserOptions::default();
    // The tokenizer wants a newline after a here-document's last line.
    let text = text.replace("\r\n", "\n") + "\n";
    let tokens = uncached_tokenize_str(&text, &options.tokenizer_options()).ok()?;
    let is_tame = tokens.len() <= MOST_TOKENS && depth(&tokens) <= MOST_DEPTH;
    is_tame.then(|| parse_tokens(&tokens, &options).ok())?
}

/// How deep brackets and blocks nest.
fn depth(tokens: &[Token]) -> usize {
    // They are counted apart, since the `)` after a pattern of `case` closes nothing.
    let (mut brackets, mut blocks) = (0_usize, 0_usize);
    let (mut deepest, mut starts_a_command) = (0, true);
    for token in tokens {
        let (text, is_operator) = (token.to_str(), matches!(token, Token::Operator(..)));
        let opens = matches!(text, "{" | "if" | "case" | "for" | "while" | "until" | "coproc");
        match text {
            "(" if is_operator => brackets += 1,
            ")" if is_operator => brackets = brackets.saturating_sub(1),
            "}" | "fi" | "esac" | "done" if starts_a_command => blocks = blocks.saturating_sub(1),
            _ if starts_a_command && opens => blocks += 1,
            _ => {}
        }
        deepest = deepest.max(brackets + blocks).max(subscripts(text));
        let leads_in = opens || matches!(text, "then" | "else" | "elif" | "do" | "!" | "time");
        starts_a_command = is_operator || starts_a_command && leads_in;
    }
    deepest
}

/// How deep a word nests that might be an assignment such as `a[b[0]]=1`.
fn subscripts(word: &str) -> usize {
    let is_name =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !word.split_once('[').is_some_and(|(name, _)| !name.is_empty() && is_name(name)) {
        return 0;
    }
    let depths = word.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"[({".contains(&byte)))
            .saturating_sub(b"])}".contains(&byte).into());
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn redirects_output(part: &Part) -> bool {
    matches!(
        part,
        Part::IoRedirect(IoRedirect::File(None | Some(1), Write | Append | DuplicateOutput, _))
    )
}
