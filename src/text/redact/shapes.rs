//! Secrets that are known by their shape, or by their place in a URL or a command.
//!
//! Compiling every pattern costs more than a whole hook may take, so each is compiled only when
//! one of its keywords turns up, and what follows that could be a match.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use super::noise::{is_generated, looks_random};
use super::value::is_placeholder;

struct Shape {
    /// Text of which every match holds at least one.
    keywords: &'static [&'static str],
    /// A first look at the text from a keyword to its next occurrence.
    may_follow: fn(&str) -> bool,
    /// The group `secret` is what goes. Without one, the pattern is a token, which starts a word.
    pattern: &'static str,
    /// A last look at the matched text, for patterns that also match ordinary code.
    confirm: fn(&str) -> bool,
}

/// A word also starts after `_`, and after an escape such as `\n` or `%3D`.
const WORD_START: &str = r"(?:\b|_|\\[nrt]|%[0-9A-Fa-f]{2})";

const fn token(keywords: &'static [&'static str], pattern: &'static str) -> Shape {
    Shape { keywords, may_follow: is_unbroken, pattern, confirm: |_| true }
}

const fn argument(
    keywords: &'static [&'static str],
    may_follow: fn(&str) -> bool,
    pattern: &'static str,
) -> Shape {
    Shape { keywords, may_follow, pattern, confirm: is_password }
}

const SHAPES: [Shape; 24] = [
    // A key whose end line was cut off is taken as far as its base64 goes.
    Shape {
        may_follow: |_| true,
        ..token(
            &["PRIVATE KEY"],
            r"(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?s:[^-]|-[^-])*?-----END [A-Z ]*-----|(?:(?:\s|\\n)*[A-Za-z0-9+/=]{16,})+))",
        )
    },
    Shape {
        confirm: |key| {
            key.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
                || key.starts_with("sk-ant-")
                || !key[3..].contains('-')
        },
        ..token(&["sk-"], r"sk-[A-Za-z0-9_-]{20,}")
    },
    token(&["k_live_", "k_test_", "whsec_"], r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    token(
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"],
        r"(?:gh[pousr]_|github_pat_|glpat-)[A-Za-z0-9_-]{20,}",
    ),
    token(&["AKIA", "ASIA"], r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    token(&["AIza", "ya29.", "GOCSPX-"], r"(?:AIza|ya29\.|GOCSPX-)[A-Za-z0-9_-]{24,}"),
    token(&["xox", "xapp-"], r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    token(
        &["hooks.slack.com/", "/api/webhooks/"],
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[A-Za-z0-9/_-]{20,})",
    ),
    token(
        &["npm_", "hf_", "gsk_", "xai-", "dop_v1_", "shpat_", "lin_api_", "sbp_", "pypi-AgE"],
        r"(?:npm_|hf_|gsk_|xai-|dop_v1_|shpat_|lin_api_|sbp_)[A-Za-z0-9]{30,}|pypi-AgE[A-Za-z0-9_-]{30,}",
    ),
    token(&["SG."], r"SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}"),
    token(&["eyJ"], r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}"),
    Shape {
        keywords: &["://"],
        may_follow: |rest| before_at_sign(rest).is_some_and(|login| login.contains(':')),
        pattern: r#"://[^\s/:@\[]*:(?P<secret>[^\s/]+|[^\s@"'`]+)@"#,
        confirm: |password| !is_placeholder(password) && !is_port_and_path(password),
    },
    // The user's name is an email address.
    Shape {
        keywords: &["://"],
        may_follow: |rest| before_at_sign(rest).is_some_and(|login| login.contains('@')),
        pattern: r"://[^\s/:@]+@[^\s/:@]+:(?P<secret>[^\s/]+)@",
        confirm: is_password,
    },
    // A token in place of the user's name.
    Shape {
        keywords: &["://"],
        may_follow: |rest| before_at_sign(rest).is_some_and(|login| !login.contains('/')),
        pattern: r"://(?P<secret>[A-Za-z0-9_-]{20,})(?::|:x-oauth-basic)?@",
        confirm: looks_random,
    },
    Shape {
        keywords: &["Bearer ", "bearer ", "BEARER "],
        may_follow: |rest| is_unbroken(rest.trim_start()),
        pattern: r"(?i:bearer) +(?P<secret>[A-Za-z0-9._~+/=-]{12,})",
        confirm: looks_random,
    },
    // A line of `.netrc`.
    argument(
        &["machine ", "default login "],
        |rest| rest.split_whitespace().take(4).any(|word| word == "password"),
        r"(?:machine \S+\s+(?:login \S+\s+)?|default login \S+\s+)password (?P<secret>\S+)",
    ),
    // A line of `.pgpass`.
    argument(
        &[":543", ":6432:", ":6543:", ":25060:", ":*:"],
        |rest| rest.split_whitespace().next().is_some_and(|line| line.matches(':').count() >= 2),
        r#"[\w*]:(?:543\d|6432|6543|25060|\*):[a-zA-Z_*][\w-]*:[a-zA-Z_*][\w.-]*:(?P<secret>[^\s"'`]+)"#,
    ),
    // A key in place of the user's name.
    Shape {
        keywords: &["curl "],
        may_follow: |rest| {
            rest.split_whitespace().any(|word| word.starts_with("-u") || word.starts_with("--user"))
        },
        pattern: r#"\s(?:-u ?|--user[ =])["']?(?P<secret>[\w.+/=-]{16,}):"#,
        confirm: |user| is_generated(user, 12),
    },
    argument(
        &["IDENTIFIED BY ", "identified by "],
        |rest| rest.starts_with('\''),
        r"(?i:identified by) '(?P<secret>[^\n']+)'",
    ),
    argument(&["@tcp(", "@unix("], |_| true, r"\w:(?P<secret>[^\s:]+)@(?:tcp|unix)\("),
    argument(
        &["curl "],
        |rest| rest.split_whitespace().any(|word| word.starts_with('-') && word.contains('u')),
        r#"curl (?:(?:[^\n|]|\\\n)*?\s)??(?:-[a-zA-Z]*u ?|--(?:proxy-)?user[ =])["']?[^\s:"']*:["']?(?P<secret>[^\s"'`]+)"#,
    ),
    argument(
        &["mysql", "mariadb"],
        |rest| rest.contains(" -p"),
        r#"(?:mysql|mariadb)[a-z-]* (?:(?:[^\n|;&`]|\\\n)*? )??-p["']?(?P<secret>[^\s"'`]+)"#,
    ),
    argument(
        &["sshpass ", "docker login "],
        |rest| rest.contains("-p"),
        r#"(?:sshpass |docker login (?:[^\n|;&`]*? )??)-p ?["']?(?P<secret>[^\s"'`]+)"#,
    ),
    argument(
        &["redis-cli "],
        |rest| rest.contains("-a "),
        r#"redis-cli (?:[^\n|;&`]*? )??-a ["']?(?P<secret>[^\s"'`]+)"#,
    ),
];

static COMPILED: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for (shape, compiled) in SHAPES.iter().zip(&COMPILED).filter(|(shape, _)| shape.may_be_in(text))
    {
        let matches = compiled.get_or_init(|| shape.compile()).captures_iter(text.as_bytes());
        let found = matches.filter_map(|groups| Some(groups.name("secret")?.range()));
        spans.extend(found.filter(|span| text.get(span.clone()).is_some_and(shape.confirm)));
    }
    spans
}

#[cfg(test)]
pub fn needs_a_pattern(text: &str) -> bool {
    SHAPES.iter().any(|shape| shape.may_be_in(text))
}

impl Shape {
    fn may_be_in(&self, text: &str) -> bool {
        // `contains` is several times faster than `split`, and nearly always says no.
        let mut present = self.keywords.iter().filter(|keyword| text.contains(**keyword));
        present.any(|keyword| text.split(keyword).skip(1).any(self.may_follow))
    }

    fn compile(&self) -> Regex {
        let pattern = match self.pattern {
            placed if placed.contains("<secret>") => format!("(?-u){placed}"),
            token => format!("(?-u){WORD_START}(?P<secret>{token})"),
        };
        Regex::new(&pattern).expect("the patterns are tested")
    }
}

/// Every token goes on for at least ten characters after its keyword.
fn is_unbroken(rest: &str) -> bool {
    rest.as_bytes().get(..10).is_some_and(|start| start.iter().all(u8::is_ascii_graphic))
}

fn before_at_sign(url: &str) -> Option<&str> {
    Some(url.split_ascii_whitespace().next()?.rsplit_once('@')?.0)
}

/// As in `localhost:8080/users/@me`.
fn is_port_and_path(text: &str) -> bool {
    text.split_once('/').is_some_and(|(port, _)| {
        port.eq_ignore_ascii_case("port") || port.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// `-p3306:3306` after the name of a container is a port.
fn is_password(argument: &str) -> bool {
    let is_ports =
        argument.contains(':') && argument.chars().all(|c| c.is_ascii_digit() || ":.".contains(c));
    !is_ports && !is_placeholder(argument)
}
