//! The words that say a secret is near, in the languages that programmers most often write.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::name::Name;
use super::noise::pieces;
use crate::text::words::is_unspaced;

/// From the sign that says most to the one that says least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Password,
    /// `secret`, `API key`
    Secret,
    /// `creds`, and `pass`, which is as often a verb.
    Credentials,
    /// `key` and `token`, which have many other meanings.
    Key,
    /// `user`, `ssh`, `-p`, an email address: what a password comes with.
    Login,
}

/// In lower case. `*` stands for any ending, and `+` for a space or a hyphen.
const WORDS: [(Sign, &str); 5] = [
    (
        Sign::Password,
        "pasword passwrd passowrd pw pwd pswd pword passcode psk identified+by securestring passwords access+code zugangscode kennw* passwö* \
         mot+de+passe mots+de+passe motdepasse mdp contrase* contrasinal clave senha* palavra+passe parola \
         parole parol parolă parolanız parolam parolası wachtwoord* lösenord* losenord* passord* \
         adgangskode* kodeord* salasan* hasł* haslo hesl* jelsz* lozink* geslo şifre* sifre* parool* \
         slaptažod* kata+sandi sandi kata+laluan mật+khẩu mat+khau nenosiri парол* лозинк* κωδικ* \
         συνθηματικ* סיסמ* הסיסמ* كلمة+المرور كلمة+السر رمز* گذرواژه پسورد पासवर्ड* পাসওয়ার্ড*",
    ),
    (
        Sign::Secret,
        "secrets bearer clé+api de+api api-schlüssel api+ключ api-ключ geheim* secreto secreta segredo segreto sekret* секрет*",
    ),
    (Sign::Credentials, "pass cred creds credential* credenc* credenz* identifiants zugangsdaten"),
    (
        Sign::Key,
        "keys tokens hmac dsn webhook otp totp schlüssel* clé clef cle jeton llave chave chiave \
         sleutel nyckel* nøkkel* nøgle* avain klucz* klíč* kulcs* anahtar* kunci khóa ключ* токен* \
         κλειδ* מפתח مفتاح کلید توکن कुंजी टोकन",
    ),
    (
        Sign::Login,
        "user users username* login* logon log+in logged sign+in signin account admin* root \
         authenticat* unlock* protected decrypt* bcrypt keystore jdbc getconnection wifi wi+fi wlan ssid vpn ssh ftp sftp rdp smtp imap ldap* smb* mysql* \
         psql sqlplus sqlcmd mongo* redis* connect benutzer* anmeld* zugang* utilisateur identifiant \
         compte usuario usuário cuenta conta acceso acesso accesso accès utente gebruiker* inlog* użytkownik* \
         kullanıcı* логин* логін* пользовател* доступ* учетк* учётк*",
    ),
];

/// The same in scripts that put no spaces around a word.
const UNSPACED: [(Sign, &str); 4] = [
    (
        Sign::Password,
        "密码 密碼 口令 パスワード パスコード パスフレーズ 暗証 비밀번호 비번 암호 패스워드 รหัส",
    ),
    (Sign::Secret, "密钥 密鑰 秘钥 私钥 金鑰 凭证 凭据 憑證 秘密 シークレット 認証情報 시크릿"),
    (Sign::Key, "令牌 權杖 キー トークン 鍵 키 토큰 คีย์ โทเค"),
    (
        Sign::Login,
        "账号 帐号 账户 帳號 用户 登录 登入 ログイン ユーザ アカウント 계정 로그인 아이디",
    ),
];

/// In characters.
const LONGEST_STEM: usize = 12;

impl Sign {
    /// `before` is the text up to the word, which counts for `mot de passe` and `API key`.
    pub fn of(before: &str, word: &str) -> Option<Self> {
        if word.contains(is_unspaced) {
            let has_one = |(_, list): &&(_, &str)| list.split(' ').any(|sign| word.contains(sign));
            return UNSPACED.iter().find(has_one).map(|(sign, _)| *sign);
        }
        let is_short_for_password = |part: &str| {
            ["pass", "pw", "pwd"].iter().any(|it| part.to_ascii_lowercase().ends_with(it))
        };
        let named = Name::of(before, word).map(|name| match name {
            Name::Password => Self::Password,
            _ if word.to_ascii_lowercase().contains("password") => Self::Password,
            Name::Secret if pieces(word).any(is_short_for_password) => Self::Password,
            Name::Secret | Name::Authorization => Self::Secret,
            Name::Token if word.contains('_') => Self::Secret,
            Name::Token | Name::Cookie | Name::Key => Self::Key,
        });
        let by_last_part =
            word.rfind(['_', '-']).and_then(|at| listed(&word[..=at], &word[at + 1..]));
        // `pin` is a verb too.
        let pin = (word == "PIN").then_some(Self::Password);
        let is_flag = before.ends_with(" -") && ["p", "P", "u", "w"].contains(&word);
        let login = (is_flag || before.ends_with('@')).then_some(Self::Login);
        [named, listed(before, word), by_last_part, pin, login].into_iter().flatten().min()
    }
}

fn listed(before: &str, word: &str) -> Option<Sign> {
    static ENTRIES: LazyLock<HashMap<&str, Sign>> = LazyLock::new(|| {
        WORDS.iter().flat_map(|(sign, list)| list.split(' ').map(|entry| (entry, *sign))).collect()
    });
    let mut phrase = word.to_lowercase();
    let stems = phrase.char_indices().map(|(at, c)| at + c.len_utf8()).take(LONGEST_STEM).skip(2);
    let mut found = stems.filter_map(|end| ENTRIES.get(&*format!("{}*", &phrase[..end]))).next();
    let mut earlier = before.rsplit(|c: char| !c.is_alphabetic()).skip(1);
    for _ in 0..3 {
        found = found.or(ENTRIES.get(&*phrase));
        phrase = format!("{}+{phrase}", earlier.next().unwrap_or_default().to_lowercase());
    }
    found.copied()
}
