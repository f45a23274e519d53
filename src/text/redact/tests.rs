use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

/// `§` stands for the secret, which is put together here so that no scanner takes it for real.
fn assert_go(frames: &[&str], secret: &str) {
    for frame in frames {
        let expected = frame.replace('§', MARKER);
        assert_eq!(redact(&frame.replace('§', secret)), expected);
        assert_eq!(redact(&expected), expected, "redacting twice changes nothing");
    }
}

fn body() -> String {
    "a1B2c3D4".repeat(5)
}

#[test]
fn a_token_goes_wherever_a_word_can_start() {
    let body = body();
    let prefixes = ["sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "AIza", "xoxb-", "npm_"];
    let others = [
        format!("AKIA{}", "Z7".repeat(8)),
        format!("SG.{body}.{body}"),
        format!("eyJ{body}.{body}.{body}"),
    ];
    for token in prefixes.iter().map(|prefix| format!("{prefix}{body}")).chain(others) {
        assert_go(&["use § here", "old_§", r"first\n§\nlast", "q%3D§", "用§。"], &token);
    }
}

#[test]
fn a_private_key_goes_even_without_its_end() {
    let (body, fence) = (body(), |edge: &str| format!("-----{edge} RSA PRIVATE KEY-----"));
    assert_go(&["§ ok"], &format!("{}\nProc-Type: 4\n{body}\n{}", fence("BEGIN"), fence("END")));
    assert_go(&["§ and so on"], &format!("{}\n{body}\n{body}", fence("BEGIN")));
}

#[test]
fn any_password_goes_where_it_is_plainly_given() {
    let frames = [
        "password=§",
        "(use password=§).",
        "export DB_PASSWORD=§ && run",
        "?password=§&user=me",
        "Server=db;Password=§;User Id=me",
        "user: me\npassword: §\nport: 1",
        r"user: me\npassword: §\nport: 1",
        "**Password:** §",
        "- **Password**: `§`",
        r#"{"password": "§"}"#,
        r#"{\"password\":\"§\",\"user\":\"me\"}"#,
        "<password>§</password>",
        "数据库密码：§，谢谢",
        "login --password § --verbose",
        "curl -s -u admin:§ https://example.com",
        "curl https://example.com \\\n  --user 'admin:§'",
        "mysql -u root -p§ shop",
        "sshpass -p § ssh -p 22 host",
        "redis-cli -h cache -a § ping",
        "redis://:§@cache",
        "postgres://app:§@db/main",
        "shop:§@tcp(db:3306)/shop",
        "- name: DB_PASSWORD\n  value: §\n",
        r#"<add key="AdminPassword" value="§" />"#,
        "CREATE USER app WITH PASSWORD '§';",
        "ALTER USER app IDENTIFIED BY '§';",
    ];
    for password in
        ["swordfish", "P@ss(w0rd)!x", "H1ic7rXhBfmb", "a/xyz12", "12345678", "pä&ss;wört"]
    {
        assert_go(&frames, password);
    }
    assert_go(&["the password is §.", "password: § for now", "密码是§然后登录"], "hunter22");
    assert_go(&[r#"{"apiKey": "§"}"#], r#"correct \" horse"#);
}

#[test]
fn a_random_value_goes_after_the_name_of_a_secret() {
    let frames = [
        "AWS_SECRET_ACCESS_KEY=§",
        "SECRET_KEY_BASE=§",
        "ENCRYPTION_KEY=§",
        "STRIPE_KEY=§",
        "stripe_key: §",
        "AccountName=shop;AccountKey=§;EndpointSuffix=example.com",
        r#"{\"api_key\":\"§\"}"#,
        "my API key is §",
        "deploy --token § now",
        "Cookie: theme=dark; session=§; lang=en",
        "Authorization: Bearer §",
        "Authorization: Basic §",
        "https://§@github.com/owner/repo",
        "https://hooks.slack.com/services/§",
    ];
    assert_go(&frames, &body());
    assert_go(&frames, &"0f3a9c1e".repeat(5));
}

/// One on a line, with `\n` for a line break.
fn hard_shapes() -> Vec<String> {
    include_str!("hard_shapes.txt").lines().map(|line| line.replace("\\n", "\n")).collect()
}

#[test]
fn what_looks_like_a_password_goes_near_any_sign_of_one() {
    let passwords =
        ["Tulipvq4100!", "S3cr3t#Pa55", "hunter2024", "k9Xw2mQp7Lz4", "Winter_2031", "p@ssw0rd!"];
    let mut kept = Vec::new();
    for (shape, password) in hard_shapes().iter().flat_map(|it| passwords.map(|own| (it, own))) {
        let redacted = redact(&shape.replace('§', password)).into_owned();
        if redacted != shape.replace('§', MARKER) {
            kept.push(format!("{password}: {redacted}"));
        }
    }
    assert!(kept.is_empty(), "{}", kept.join("\n"));
}

#[test]
fn a_strong_password_needs_only_a_login_beside_it() {
    let frames = [
        "login: ann / §",
        "sign in with ann@example.com and §",
        "admin/§",
        "ann@example.com:§",
        "unzip -P § all.zip",
        "net user ann § /add",
        "sqlcmd -S db -U sa -P §",
        "auth=('ann', '§') for the user",
        "логин ann, §",
        "curl -u §: https://example.com",
        "il codice di accesso è §",
    ];
    assert_go(&frames, "Tulipvq4100!");
    assert_go(&["login: ann / §", "login('admin', '§')", "la clé API est §"], "Sommer2024");
    assert_go(&["the password for staging is §"], "qzvkxmwplrtbhgdn");
}

#[test]
fn a_key_goes_near_any_sign_of_one() {
    let frames = [
        "AWS Secret Access Key [None]: §",
        "Access key ID,Secret access key\nann,§",
        "User,Secret access key,Console\nann,x,y\nbob,§,https://example.com",
        "curl -u §: https://example.com",
        "the API key that support sent for the sandbox is §",
        "const apiKey: string = '§';",
        "§ is my API key",
        "客户端密钥为§",
    ];
    assert_go(&frames, &body());
    assert_go(&frames, &"0f3a9c1e".repeat(5));
    assert_go(&["Der Schlüssel lautet §", "вот токен §", "トークンは§です"], &body());
    for prefix in ["dckr_pat_", "glrt-", "hvs.", "pplx-", "123456789:AA"] {
        assert_go(&["use § here"], &format!("{prefix}{}", body()));
    }
}

#[test]
fn words_and_digits_go_where_nothing_else_could_stand() {
    let frames = [
        "define('DB_PASSWORD', '§');",
        "let password: &str = \"§\";",
        "alter user app with password '§';",
        "machine example.com login ann password §",
        "localhost:5432:shop:app:§",
        "Mot de passe : §",
        "Пароль: §",
        "DBPASS=§",
    ];
    assert_go(&frames, "swordfish");
    for password in ["eikg ktuk lhgr ppbh", "482913", "violet-anchor-mellow-tundra"] {
        assert_go(&["SMTP_PASS=§", "the app password is §", "Passwort §"], password);
    }
}

#[test]
fn private_text_goes() {
    for passage in [
        "<private>my pay</private>",
        "<PRIVATE>\nmy\n\npay</Private>",
        "<private reason=\"HR\">my pay</private >",
        "<private>a <private>b</private> c</private>",
    ] {
        assert_go(&["§", "Use § and then §.", "```\n§\n```"], passage);
    }
    assert_go(&["It is §", "Note:\n§"], "<private>my pay, never closed\nand more");
}

#[test]
fn ordinary_text_stays() {
    for text in [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "CACHE_KEY=9fceb02d0ae598e95dc970b74767f19372d61af8 SORT_KEY=created_at MENU_KEY=Escape",
        "session a48445fd-4720-42a5-aa02-4ce8e248648f",
        "token: String, password = read_password(2), privateKey: Uint8Array",
        "password: String\npassword: Option<String>\npassword: &str\npassword: required",
        "connect(password=self.password, token=tokens[0]); Token::Ident2; password == other1",
        r#"ask("Password: ", "again please")"#,
        "GITHUB_TOKEN=$GITHUB_TOKEN API_KEY=<yours> max_tokens=4096",
        r#"MAX_TOKEN=8192 MAX_TOKEN=128k {"max_token": "128000"}"#,
        "The token is base64-encoded, the password is SHA-256-hashed, the secret is 32-byte",
        "PRIVATE_KEY=~/.ssh/id_ed25519 PWD=/home/me",
        "the task-runner-for-everything-else at http://localhost:8080/a@b",
        "the token is refreshed hourly; the secret: rotation matters",
        "git@github.com:owner/repo.git, postgres://app:${PASSWORD}@db, ssh://git@host/repo",
        "the --password flag, or --password-stdin; user:<password>@host",
        "mysql -p shop; docker run --name mysql -p3306:3306 -u 1000:1000",
        "Cookie: theme=dark",
        "Put it between `<private>` and `</private>`; the log says user=<private> in List<Private>",
        "Hash the password with argon2id or PBKDF2-HMAC-SHA256, as Web3Auth does since 9fceb02",
        "The password form is in src/auth/Login2.tsx:120; see AUTH-1234, #4100 and bcrypt@5.1.0",
        "We now log in with OAuth2! Mail ann99@example.com for the password",
        "the password must stay very long",
        "['DB_PASSWORD', 'DB_HOST'] and ['password', 'username']",
        "All tests pass: 9fceb02d0ae598e95dc970b7. Auth works in job_7Gw5ZMBpQA8h9GF832KGp7nw",
        "Use the colour token: grey-700, the design token = spacing2 and token: --radius-lg",
        r#"{"token": "identifier", "key": "a48445fd-4720-42a5-aa02-4ce8e248648f"}"#,
        "the token refresh was mended in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "TOKEN_FILE=token.txt PASSWORD_MIN_LENGTH=12 KMS_KEY_ID=9fceb02d0ae598e95dc970b74767f193",
        "token = base64.b64decode(raw); Authorization: required for writes",
        "node:22-alpine3@sha256:9fceb02d0ae598e95dc970b74767f19372d61af8",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn talk_about_secrets_compiles_no_pattern() {
    let text = "The task-list key: pass the Bearer token to msg.content at https://example.com/@me \
        with curl -s, then check authorization in mysql for Asia. password: String";
    assert!(!shapes::needs_a_pattern(text));
}

/// Where a name says that a generated value is a secret.
const PLACES: &[&str] = &[
    "Authorization: §",
    "-H 'Authorization: SSWS §'",
    "MAPS_API_KEY_ANDROID=§",
    "BLOB_STORAGE_KEY=§",
    "export GITHUB_PAT=§",
    "webhookSigningSecret: '§',",
    "token: §",
    "API_KEYS=§",
    r#"[{"Name":"SLACK_TOKEN","Value":"§"}]"#,
    "define('AUTH_SALT', '§');",
    "ENV NPM_TOKEN §",
    "| STRIPE_SECRET | § |",
    "aws configure set aws_secret_access_key §",
    "here is the API key for staging: §",
    "client secret:\n§",
    "imaps://jo@example.com:§@mail.example.com",
    "scp deploy:§@host",
    "https://example.com/blob?sv=2&sig=§&sp=r",
];

const WORDS: &[&str] = &[
    "blue", "primary", "user", "Name", "list", "cfg", "v2", "500", "id", "surface", "DEFAULT",
    "created", "at", "sha256", "12", "length", "xl",
];

/// How many of a thousand generated values are still there, to judge by their ends.
fn leaks(frame: &str, signs: &str, lengths: Range<usize>) -> usize {
    let mut runner = TestRunner::deterministic();
    let signs: Vec<_> = (b'!'..=b'~')
        .map(char::from)
        .filter(|c| c.is_ascii_alphanumeric() || signs.contains(*c))
        .collect();
    let values = prop::collection::vec(select(signs), lengths).prop_map(String::from_iter);
    let is_left = |value: &String| {
        let kept = redact(&frame.replace('§', value)).into_owned();
        kept.contains(&value[..8]) || kept.contains(&value[value.len() - 8..])
    };
    (0..1000).map(|_| values.new_tree(&mut runner).unwrap().current()).filter(is_left).count()
}

#[test]
fn generated_passwords_go_whatever_signs_they_hold() {
    for frame in ["DB_PASSWORD=§", "password: §", "smtpPassword = \"§\""] {
        let left = leaks(frame, "!#$%^&*()[]{}<>?@+=_.-", 16..33);
        assert!(left <= 5, "{frame}: {left}");
    }
    // A quote or a backslash in it may pass for its end.
    assert!(leaks("DB_PASSWORD=§", r#"!#$%^&*()[]{}<>?@+=_.-,;:|/\'"`"#, 16..33) <= 60);
}

#[test]
fn generated_keys_go_wherever_a_name_tells_of_them() {
    for frame in PLACES {
        assert!(leaks(frame, "", 24..49) <= 5, "{frame}");
    }
}

const PIECES: &[&str] = &[
    "password",
    "API_TOKEN",
    "A_KEY",
    "Cookie: sid",
    "--password ",
    "密码",
    "=",
    ": ",
    " is ",
    " ",
    "\n",
    "\\",
    "\"",
    "'",
    "`",
    "**",
    "(",
    ")",
    "]",
    ";",
    "&",
    "<password>",
    "</",
    "é",
    "。",
    "hunter22",
    "word",
    "://u:",
    "@",
    "/",
    "mysql -p",
    "curl -u a:",
    "AKIAZ7Z7Z7Z7Z7Z7Z7Z7",
    MARKER,
];

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn words_stay_after_a_name_that_may_mean_anything(
        name in select(&["token: ", "design token = ", "sortKey: ", "MENU_KEY=", "key: ", "the API key for "][..]),
        words in prop::collection::vec(select(WORDS), 1..6),
        separator in select(&["-", "_", ".", "/"][..]),
    ) {
        let text = format!("{name}{}", words.join(separator));
        prop_assert_eq!(redact(&text), text.as_str());
    }

    #[test]
    fn redacting_twice_changes_nothing(pieces in prop::collection::vec(select(PIECES), 0..14)) {
        let once = redact(&pieces.concat()).into_owned();
        prop_assert_eq!(redact(&once), once.as_str());
    }
}
