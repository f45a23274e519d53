//! Codex's settings as it sees them: each file over the last, then a profile, then flags.

use std::path::Path;

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::project::{disk, homes};

/// What a command line of Codex's says about its settings.
#[derive(Debug, Default, PartialEq)]
pub struct Flags {
    pub profile: Option<String>,
    /// Dotted keys. A later one wins.
    pub overrides: Vec<(String, Value)>,
    ignores_user_file: bool,
}

impl Flags {
    pub fn parse(arguments: &[String]) -> Self {
        let mut flags = Self::default();
        let mut words = arguments.iter().map(String::as_str).take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            let mut value_of = |short: &str, long: &str| match word == short || word == long {
                true => words.next(),
                false => (word.strip_prefix(long).and_then(|rest| rest.strip_prefix('=')))
                    .or_else(|| Some(word.strip_prefix(short)?.trim_start_matches('='))),
            };
            if let Some(name) = value_of("-p", "--profile") {
                flags.profile = Some(name.to_owned());
            } else if let Some(setting) = value_of("-c", "--config") {
                let pair = setting.split_once('=');
                flags
                    .overrides
                    .extend(pair.map(|(key, text)| (key.trim().to_owned(), value(text))));
            }
            flags.ignores_user_file |= word == "--ignore-user-config";
        }
        flags
    }
}

/// What is not TOML is taken as a string.
fn value(text: &str) -> Value {
    let parsed = toml_edit::de::from_str::<Value>(&format!("value = {text}"));
    parsed.map_or(text.trim().trim_matches(['"', '\'']).into(), |mut table| table["value"].take())
}

pub struct Settings(pub Value);

impl Settings {
    pub fn read(home: &Path, flags: &Flags) -> Result<Self> {
        let files = [
            Some("/etc/codex/config.toml".into()),
            (!flags.ignores_user_file).then(|| home.join("config.toml")),
            flags.profile.as_ref().map(|name| home.join(format!("{name}.config.toml"))),
        ];
        let mut all = Value::Object(Map::new());
        for file in files.into_iter().flatten() {
            merge(&mut all, Self::of_file(&file)?.0);
        }
        for (key, value) in &flags.overrides {
            let nest =
                |inner, name: &str| Value::Object(Map::from_iter([(name.to_owned(), inner)]));
            merge(&mut all, key.rsplit('.').fold(value.clone(), nest));
        }
        // An administrator's managed settings win even over flags.
        merge(&mut all, Self::of_file(Path::new("/etc/codex/managed_config.toml"))?.0);
        Ok(Self(all))
    }

    /// A missing file sets nothing.
    pub fn of_file(file: &Path) -> Result<Self> {
        let text = disk::read_if_present(file)?.unwrap_or_default();
        // The parser's own message quotes the line, which may hold a key.
        toml_edit::de::from_str(&text).map(Self).map_err(|_| {
            Error::failed(format!("{} is not valid TOML", homes::abbreviated(file)))
                .hint("mend that file")
        })
    }
}

fn merge(below: &mut Value, above: Value) {
    match (below, above) {
        (Value::Object(below), Value::Object(above)) => {
            for (key, value) in above {
                merge(below.entry(key).or_insert(Value::Null), value);
            }
        }
        (below, above) => *below = above,
    }
}
