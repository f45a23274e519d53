//! How random a value is: how much of it is made of neither words nor numbers.

/// With digits after them, these name an encoding, an algorithm or a type: `base64`, `SHA-256`.
const TERMS: &[&str] = &[
    "base", "utf", "sha", "md", "aes", "rsa", "hs", "rs", "es", "ed", "x", "argon", "pbkdf",
    "oauth", "uuid", "uuidv", "v", "u", "i", "int", "uint", "bytes", "rfc", "iso", "pkcs", "secp",
];

/// After a number, these make it an amount: `128k`, `256bit`.
pub const UNITS: &[&str] = &["", "k", "m", "s", "ms", "h", "d", "bit", "bits", "bytes", "chars"];

/// Whether a program made it up: it has `least` characters of noise, and those are half of it.
pub fn is_generated(value: &str, least: usize) -> bool {
    let (mut noise, mut all) = (0, 0);
    for run in runs(value) {
        all += run.len();
        noise += if is_noise(run) { run.len() } else { 0 };
    }
    noise >= least && noise * 2 >= all
}

/// Generated, or such as people make up: `hunter22`, but not `blue-500` or `base64`.
pub fn looks_random(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
            && !is_technical(run)
    };
    runs(value).any(is_mixed) || is_generated(value, 10)
}

/// As a generated password is, where signs cut the noise into bits: both cases, and few words.
pub fn is_scrambled(value: &str) -> bool {
    let is_plain = |run: &&str| run.len() > 2 && !is_noise(run);
    let all: usize = runs(value).map(str::len).sum();
    let plain: usize = runs(value).filter(is_plain).map(str::len).sum();
    value.len() >= 8
        && value.contains(|c: char| c.is_ascii_uppercase())
        && value.contains(|c: char| c.is_ascii_lowercase())
        && plain * 3 < all * 2
}

/// The runs of letters and digits.
fn runs(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty())
}

/// Cuts `getURLFor2` into `get`, `URL`, `For` and `2`.
pub fn pieces(name: &str) -> impl Iterator<Item = &str> {
    runs(name).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let span = |from: usize, class: fn(&u8) -> bool| {
                from + rest.bytes().skip(from).take_while(class).count()
            };
            let capitals = span(0, u8::is_ascii_uppercase);
            let length = match span(capitals, u8::is_ascii_lowercase) {
                0 => span(0, u8::is_ascii_digit),
                end if end > capitals && capitals > 1 => capitals - 1,
                end => end,
            };
            let piece;
            (piece, rest) = rest.split_at(length);
            (length > 0).then_some(piece)
        })
    })
}

fn is_noise(run: &str) -> bool {
    let is_number = |piece: &str| piece.starts_with(|c: char| c.is_ascii_digit());
    let (mut count, mut numbers, mut letters, mut spoken) = (0, 0, 0, 0);
    for piece in pieces(run) {
        count += 1;
        numbers += usize::from(is_number(piece));
        letters += if is_number(piece) { 0 } else { piece.len() };
        spoken += if is_word(piece) { piece.len() } else { 0 };
    }
    match count {
        // An abbreviation such as `cfg`, or a number.
        1 => letters > 6 && spoken == 0,
        _ if is_technical(run) || count == 2 && run.len() <= 3 => false,
        _ => numbers > 2 || spoken * 3 < letters * 2 || count > 3 && run.len() < count * 3,
    }
}

/// Whether it could be spoken.
fn is_word(piece: &str) -> bool {
    let is_vowel = |c: char| "aeiouy".contains(c.to_ascii_lowercase());
    (3..=20).contains(&piece.len())
        && piece.contains(is_vowel)
        && piece.split(is_vowel).all(|consonants| consonants.len() <= 4.max(piece.len() / 2))
}

/// A term or an amount: `base64`, `Uint8Array`, `128k`.
fn is_technical(run: &str) -> bool {
    let run = run.to_ascii_lowercase();
    let (stem, number) = run.split_at(run.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    let suffix = number.trim_start_matches(|c: char| c.is_ascii_digit());
    match (stem, number.len() - suffix.len()) {
        (_, 0 | 6..) => false,
        ("", _) => UNITS.contains(&suffix),
        _ => {
            TERMS.contains(&stem)
                && ["", "id", "url", "array", "string", "k1", "r1"].contains(&suffix)
        }
    }
}
