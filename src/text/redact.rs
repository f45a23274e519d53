//! Replaces secrets with a marker.
//!
//! Compiling every pattern costs more than a whole hook may take, so each is compiled only when
//! one of its keywords turns up.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::bytes::Regex;

const MARKER: &str = "[redacted]";

struct Secret {
    /// Lower-case text of which every match holds at least one.
    keywords: &'static [&'static str],
    /// The group `secret` is what goes, or without one the whole match.
    pattern: &'static str,
    /// A last look at the matched text, for patterns that also match ordinary code.
    confirm: fn(&str) -> bool,
}

const fn token(keywords: &'static [&'static str], pattern: &'static str) -> Secret {
    Secret { keywords, pattern, confirm: |_| true }
}

const SECRETS: [Secret; 15] = [
    // A key whose end line was cut off is taken as far as its base64 goes.
    token(
        &["private key"],
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?s:[^-]|-[^-])*?-----END [A-Z ]*-----|(?:(?:\s|\\n)*[A-Za-z0-9+/=]{16,})+)",
    ),
    Secret {
        keywords: &["sk-"],
        pattern: r"\bsk-[A-Za-z0-9_-]{20,}",
        confirm: |key| {
            key.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
                || key.starts_with("sk-ant-")
                || !key[3..].contains('-')
        },
    },
    token(&["k_live_", "k_test_", "whsec_"], r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    token(
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"],
        r"\b(?:gh[pousr]_|github_pat_|glpat-)[A-Za-z0-9_-]{20,}",
    ),
    token(&["akia", "asia"], r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    token(&["aiza", "ya29.", "gocspx-"], r"\b(?:AIza|ya29\.|GOCSPX-)[A-Za-z0-9_-]{24,}"),
    token(&["xox", "xapp-"], r"\b(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    token(
        &["hooks.slack.com", "/api/webhooks/"],
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[A-Za-z0-9/_-]{20,})",
    ),
    token(
        &["npm_", "hf_", "gsk_", "xai-", "dop_v1_", "shpat_", "lin_api_", "sbp_", "pypi-age"],
        r"\b(?:(?:npm_|hf_|gsk_|xai-|dop_v1_|shpat_|lin_api_|sbp_)[A-Za-z0-9]{30,}|pypi-AgE[A-Za-z0-9_-]{30,})",
    ),
    token(&["sg."], r"\bSG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}"),
    token(&["eyj"], r"\beyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}"),
    Secret {
        keywords: &["://"],
        pattern: r"://[^\s/:@]*:(?P<secret>[^\s/]+)@",
        confirm: |password| !is_placeholder(password),
    },
    Secret {
        keywords: &["bearer ", "basic ", "authorization"],
        pattern: r"(?i:\bbearer|\bauthorization\W{1,4}(?:basic|token)) +(?P<secret>[A-Za-z0-9._~+/=-]{12,})",
        confirm: looks_random,
    },
    // An environment variable, or a quoted value: whatever it is given is the secret.
    Secret {
        keywords: NAMES,
        pattern: r#"(?:(?:PASS(?:WORD|WD|PHRASE)|_PASS|_PWD|SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE|AUTH)_?KEY)=|(?i:pass(?:word|wd|phrase))=)(?P<secret>[^\s"'`&,;()]{4,})(?:[^(]|$)|(?i:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|auth)[_-]?key)["']?[ \t]*(?::=|=>|[:=])[ \t]*(?P<quoted>"[^"\n]{6,}"|'[^'\n]{6,}')"#,
        confirm: |value| !is_placeholder(value.trim_matches(['"', '\''])),
    },
    // Unquoted, `token: String` and `password = input` are code, so the value must look the part.
    Secret {
        keywords: NAMES,
        pattern: r#"(?i:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|auth)[ _-]?key)["'*`]{0,2}(?:[ \t]*[:=][ \t]*| is )["'`]?(?P<secret>[^\s"'`,;]{6,})"#,
        confirm: |value| {
            looks_random(value) && !is_placeholder(value) && !value.contains(['(', '<'])
        },
    },
];

const NAMES: &[&str] = &["pass", "_pwd", "secret", "token", "key"];

static COMPILED: [OnceLock<Regex>; SECRETS.len()] = [const { OnceLock::new() }; SECRETS.len()];

pub fn redact(text: &str) -> Cow<'_, str> {
    let lower = text.to_ascii_lowercase();
    let mut spans = Vec::new();
    for (secret, compiled) in SECRETS.iter().zip(&COMPILED) {
        if !secret.keywords.iter().any(|keyword| lower.contains(keyword)) {
            continue;
        }
        let regex = compiled.get_or_init(|| {
            Regex::new(&format!("(?-u){}", secret.pattern)).expect("the patterns are tested")
        });
        for groups in regex.captures_iter(text.as_bytes()) {
            let found =
                groups.name("secret").or(groups.name("quoted")).unwrap_or(groups.get_match());
            if text.get(found.range()).is_some_and(secret.confirm) {
                spans.push(found.range());
            }
        }
    }
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let (mut redacted, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            redacted.extend([&text[done..span.start], MARKER]);
        }
        done = done.max(span.end);
    }
    Cow::Owned(redacted + &text[done..])
}

/// A variable, a template slot or our own marker: it stands for a secret and is not one.
fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    });
    is_variable
        || value.starts_with(['<', '{'])
        || value.starts_with(MARKER)
        || value.starts_with("process.env")
        || value.starts_with("os.environ")
        || value.chars().all(|c| "*.…".contains(c))
        || ["true", "false", "null", "none"].contains(&value.to_ascii_lowercase().as_str())
}

/// Letters mixed with digits, or a long run of mixed case: not a word or a plain name.
fn looks_random(value: &str) -> bool {
    let count = |class: fn(&u8) -> bool| value.bytes().filter(class).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    (digits > 0 && upper + lower > 0) || (value.len() >= 16 && upper.min(lower) * 4 >= value.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `§` stands for the secret, which is put together here so that no scanner takes it for real.
    #[test]
    fn each_kind_of_secret_goes() {
        let body = "a1B2c3D4".repeat(5);
        let prefixed =
            ["sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "AIza", "xoxb-", "npm_"];
        let mut cases: Vec<_> =
            prefixed.iter().map(|p| ("use § here", format!("{p}{body}"))).collect();
        let fence = |edge: &str| format!("-----{edge} RSA PRIVATE KEY-----");
        cases.extend([
            ("§ ok", format!("{}\nProc-Type: 4\n{body}\n{}", fence("BEGIN"), fence("END"))),
            ("§ and so on", format!("{}\n{body}\n{body}", fence("BEGIN"))),
            ("id §.", format!("AKIA{}", "Z7".repeat(8))),
            ("§", format!("SG.{body}.{body}")),
            ("§", format!("eyJ{body}.{body}.{body}")),
            ("https://hooks.slack.com/services/§", format!("T0/B0/{body}")),
            ("postgres://app:§@db/main", "p@ss".into()),
            ("redis://:§@cache", "swordfish".into()),
            ("Authorization: Bearer §", body.clone()),
            ("export DB_PASSWORD=§ && run", "swordfish".into()),
            ("AWS_SECRET_ACCESS_KEY=§", body.clone()),
            (r#"{"apiKey": §}"#, r#""correct horse""#.into()),
            ("password: §", "hunter22".into()),
            ("the password is §", "hunter22".into()),
            ("密钥是§。", format!("ghp_{body}")),
        ]);
        for (frame, secret) in cases {
            let expected = frame.replace('§', MARKER);
            assert_eq!(redact(&frame.replace('§', &secret)), expected);
            assert_eq!(redact(&expected), expected, "redacting twice changes nothing");
        }
    }

    #[test]
    fn ordinary_text_stays() {
        for text in [
            "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
            "session a48445fd-4720-42a5-aa02-4ce8e248648f",
            "token: String, password = read_password(2)",
            "GITHUB_TOKEN=$GITHUB_TOKEN API_KEY=<yours> max_tokens=4096",
            "the task-runner-for-everything-else at http://localhost:8080/a@b",
            "the token is refreshed hourly; the secret: rotation matters",
            "git@github.com:owner/repo.git, postgres://app:${PASSWORD}@db",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
