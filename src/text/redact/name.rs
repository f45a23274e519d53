//! What the parts of a name say of its value: `DB_PASSWORD`, `openaiApiKey`, `TOKEN_FILE`.

use super::noise::pieces;

/// These may end a run-together name.
const PASSWORDS: &[&str] =
    &["password", "passwd", "passphrase", "passwort", "kennwort", "wachtwoord", "senha"];

/// The same in languages whose letters are not all ASCII.
pub const OTHER_PASSWORDS: &[&str] = &[
    "密码",
    "密碼",
    "口令",
    "密钥",
    "パスワード",
    "비밀번호",
    "Пароль",
    "пароль",
    "Şifre",
    "şifre",
];

/// Before `pass` or `pw` in a run-together name, these make it a password. `bypass` is none.
const OWNERS: &str = "db sql admin root user smtp mail ftp ssh ldap redis mongo pg wifi store key \
    require master proxy bind";

/// Before "key" or "token", these make it a secret.
const GUARDED: &[&str] = &[
    "api",
    "access",
    "secret",
    "private",
    "auth",
    "account",
    "encryption",
    "signing",
    "master",
    "refresh",
    "bearer",
    "bot",
    "license",
];

/// Before "key" or "token", these make it an ordinary one.
const ORDINARY: &[&str] = &[
    "cache",
    "sort",
    "foreign",
    "partition",
    "public",
    "pub",
    "idempotency",
    "object",
    "row",
    "s3",
    "project",
    "issue",
    "design",
    "page",
];

/// After the telling word, these leave the name what it was: `SECRET_KEY_BASE`, `API_KEY_PROD`.
const QUALIFIERS: &[&str] = &["base", "prod", "production", "staging", "dev", "live", "old", "new"];

/// After it, these make the value something about a secret: `TOKEN_FILE`, `KEY_ID`.
const ASPECTS: &[&str] = &[
    "file",
    "path",
    "dir",
    "url",
    "uri",
    "endpoint",
    "name",
    "id",
    "ids",
    "arn",
    "ref",
    "type",
    "version",
    "fingerprint",
    "sha",
    "commit",
    "at",
];

/// From the name that says most to the one that says least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Name {
    /// People choose these, so any word may be one.
    Password,
    Secret,
    /// Its value may open with a scheme.
    Authorization,
    Cookie,
    /// A secret in a variable; elsewhere it may as well be a lexer's or a designer's.
    Token,
    /// `STRIPE_KEY` or `MENU_KEY`: only the value can tell.
    Key,
}

impl Name {
    /// `before` is the text up to the name, whose last word counts for a name of one part.
    pub fn of(before: &str, written: &str) -> Option<Self> {
        if OTHER_PASSWORDS.contains(&written) || written == "passe" && before.ends_with("ot de ") {
            return Some(Self::Password);
        }
        let parts: Vec<_> = pieces(written).take(12).map(str::to_ascii_lowercase).collect();
        let word_before = || {
            let last =
                before.strip_suffix(' ')?.rsplit(|c: char| !c.is_ascii_alphanumeric()).next();
            last.map(str::to_ascii_lowercase)
        };
        let (at, name) = parts.iter().enumerate().rev().find_map(|(at, part)| {
            let previous = if at == 0 { word_before() } else { Some(parts[at - 1].clone()) };
            let is_alone = parts.len() == 1 && written != "Pwd";
            Some((at, Self::told_by(part, &previous.unwrap_or_default(), is_alone)?))
        })?;
        let later = || parts[at + 1..].iter().map(String::as_str);
        if later().all(|part| QUALIFIERS.contains(&part) || part.parse::<u8>().is_ok()) {
            return Some(name);
        }
        (!later().any(|part| ASPECTS.contains(&part))).then_some(Self::Key)
    }

    fn told_by(part: &str, previous: &str, is_alone: bool) -> Option<Self> {
        let sort = |ending| {
            part.strip_suffix(ending)
                .map(|joined| if joined.is_empty() { previous } else { joined })
        };
        let is_guarded = |sort: &str| GUARDED.iter().any(|word| sort.ends_with(word));
        let is_owner = |start: &str| OWNERS.split(' ').any(|word| start.ends_with(word));
        Some(match part {
            _ if PASSWORDS.iter().any(|word| part.ends_with(word)) => Self::Password,
            _ if part.ends_with("secret") => Self::Secret,
            _ if part.ends_with("cookie") => Self::Cookie,
            "pass" | "pwd" | "pw" if !is_alone => Self::Secret,
            _ if ["pass", "pwd", "pw"]
                .iter()
                .filter_map(|it| part.strip_suffix(it))
                .any(is_owner) =>
            {
                Self::Secret
            }
            "authorization" => Self::Authorization,
            "jwt" => Self::Token,
            "keys" | "tokens" if is_guarded(previous) => Self::Key,
            // As tests and checks do.
            "pass" if previous.ends_with('s') => return None,
            "pass" | "pw" | "auth" | "credential" | "credentials" | "secrets" | "pat" | "salt"
            | "sig" => Self::Key,
            _ => match (sort("token"), sort("key")) {
                (Some(sort), _) | (_, Some(sort)) if is_guarded(sort) => Self::Secret,
                (Some(sort), _) | (_, Some(sort)) if ORDINARY.contains(&sort) => return None,
                (Some(_), _) => Self::Token,
                _ if part == "key" => Self::Key,
                _ => return None,
            },
        })
    }
}
