//! Where Codex sends its requests. Its settings decide that, under a profile and under flags, and
//! they name the variables that hold the keys.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::settings::{Flags, Settings};
use crate::clients::shared::json::{Raw, lenient_json};
use crate::clients::shared::jsonl::{self, Opening};
use crate::clients::shared::one_shot::{
    Noted, Route, Seen, Trace, Variables, digest, environment, host, is_plain_url, is_proxy,
    process,
};
use crate::error::{Error, Result};
use crate::project::{disk, homes};

const HOME: &str = "CODEX_HOME";
const OPENAI: &str = "openai";
const LOCAL_PROVIDERS: [&str; 2] = ["ollama", "lmstudio"];
const BEDROCK: &str = "amazon-bedrock";

/// `codex exec` signs in with this, and an interactive session does not.
const EXEC_KEY: &str = "CODEX_API_KEY";
const API_KEY: &str = "OPENAI_API_KEY";

const PROVIDER: &str = "model_provider";
/// Not a setting of Codex's: the name given to `--profile`.
const PROFILE: &str = "--profile";

/// The settings that matter to a provider that signs in as OpenAI does.
const SIGN_IN_SETTINGS: [&str; 5] = [
    "openai_base_url",
    "chatgpt_base_url",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
    "cli_auth_credentials_store",
];

pub fn observe(folder: &Path, transcript: Option<&Path>, seen: Seen) -> Result<Route> {
    let arguments = (seen == Seen::InHook).then(|| process::arguments_of_ancestor("codex"));
    let mut flags = Flags::parse(&arguments.flatten().unwrap_or_default());
    // The header knows what an editor, or the prompt of `--oss`, chose.
    let (provider, is_exec) = transcript.map(header).transpose()?.unwrap_or_default();
    flags.overrides.splice(..0, provider.map(|provider| (PROVIDER.to_owned(), provider.into())));

    let home = homes::variable(HOME).map(|home| std::path::absolute(&home).unwrap_or(home));
    let setup = Setup::read(home.as_deref(), &flags)?;
    let mut variables = environment();
    variables.extend(setup.dot_env.clone());
    variables.retain(|name, value| {
        let is_spare_key = setup.signs_in_as_openai()
            && ((name == EXEC_KEY && is_exec) || (name == API_KEY && setup.account().is_none()));
        !value.is_empty() && (setup.is_routing(name) || is_proxy(name) || is_spare_key)
    });
    let noted = |(name, value): (&String, &String)| {
        let is_plain = match name.ends_with("_URL") || is_proxy(name) {
            true => is_plain_url(value),
            false => ["_PORT", "_REGION", "_PROFILE"].iter().any(|ending| name.ends_with(ending)),
        };
        (name.clone(), Noted::of(value, is_plain))
    };
    Ok(Route {
        endpoint: setup.endpoint(&variables),
        account: setup.account(),
        variables: variables.iter().map(noted).collect(),
        settings: setup.noted_settings(&flags),
        doubt: setup.other_routes(folder, seen),
        home,
    })
}

/// The provider that a rollout began with, and whether `codex exec` wrote it.
fn header(transcript: &Path) -> Result<(Option<String>, bool)> {
    let read = |row: Raw| {
        let payload = (row.get("type").name() == "session_meta").then(|| row.get("payload"))?;
        Some((
            payload.get(PROVIDER).text().map(String::from),
            payload.get("source").name() == "exec",
        ))
    };
    Ok(match jsonl::opening(transcript, read)? {
        Opening::Known(header) => header,
        _ => (None, false),
    })
}

pub fn trace(row: Raw, trace: &mut Trace) {
    let payload = row.get("payload");
    let provider = match row.get("type").name() {
        "session_meta" => payload.get(PROVIDER),
        "turn_context" => return trace.add_model(payload.get("model").name()),
        _ => payload.get("thread_settings").get("model_provider_id"),
    };
    trace.providers.extend(provider.text().map(String::from));
}

pub fn contradiction(route: &Route, trace: &Trace) -> Option<String> {
    let noted = route.settings.get(PROVIDER)?;
    let is_noted = |provider: &&String| noted.matches(&Value::from(provider.as_str()).to_string());
    if let Some(other) = trace.providers.iter().find(|provider| !is_noted(provider)) {
        return Some(format!("the transcript shows requests to the provider {other} too"));
    }
    let is_hosted = |model: &&String| {
        let is_numbered = |start| {
            model.strip_prefix(start).is_some_and(|rest: &str| rest.starts_with(char::is_numeric))
        };
        is_numbered("gpt-") || is_numbered("o") || model.starts_with("codex-")
    };
    let other = trace.models.iter().find(|model| route.endpoint.is_none() && !is_hosted(model))?;
    Some(format!("the transcript shows requests to the model {other}"))
}

/// Gives the settings that the call will run under.
pub fn follow(command: &mut Command, route: &Route) -> Result<Settings> {
    let mut arguments = Vec::new();
    for (key, value) in route.settings.iter().filter_map(|(key, noted)| Some((key, noted.plain()?)))
    {
        arguments.extend(match key.as_str() {
            PROFILE => [PROFILE.to_owned(), value.to_owned()],
            _ => ["-c".to_owned(), format!("{key}={value}")],
        });
    }
    // Flags cannot unset a setting or carry a secret, so check what they give with today's files.
    let flags = Flags::parse(&arguments);
    let setup = Setup::read(route.home.as_deref(), &flags)?;
    let (then, now) = (&route.settings, setup.noted_settings(&flags));
    if let Some(key) = then.keys().chain(now.keys()).find(|key| then.get(*key) != now.get(*key)) {
        return Err(Error::failed(format!("Codex's `{key}` is not set as it was for the session"))
            .hint("set it so in Codex's config.toml"));
    }
    if !setup.is_defined() {
        let provider = setup.provider();
        return Err(Error::failed(format!(
            "Codex's config.toml does not define the session's provider, {provider}"
        ))
        .hint("define it there, or name a program in `distill_command`"));
    }
    route.refuse_other_account(setup.account())?;

    let (own, mut overriding) = (environment(), setup.dot_env.clone());
    let chooses =
        |name: &&String| setup.is_routing(name) || [EXEC_KEY, API_KEY].contains(&name.as_str());
    for name in own.keys().filter(chooses) {
        command.env_remove(name);
    }
    match &route.home {
        Some(home) => command.env(HOME, home),
        None => command.env_remove(HOME),
    };
    overriding.retain(|name, _| setup.is_routing(name) || route.variables.contains_key(name));
    route.refuse_override("Codex's .env", &overriding)?;
    route.set_variables(command, &[&own, &setup.dot_env])?;
    command.args(arguments);
    Ok(setup.settings)
}

/// Codex's folder, as it reads under some flags.
struct Setup {
    folder: PathBuf,
    settings: Settings,
    /// The variables of its `.env`, which win over the shell's.
    dot_env: Variables,
}

impl Setup {
    fn read(home: Option<&Path>, flags: &Flags) -> Result<Self> {
        let folder = home.map_or(homes::home().unwrap_or_default().join(".codex"), Path::to_owned);
        let text = disk::read_if_present(&folder.join(".env"))?.unwrap_or_default();
        let assignment = |line: &str| {
            let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
            let value = shlex::split(value)?.into_iter().next().unwrap_or_default();
            // Codex ignores its own variables there.
            (!name.starts_with("CODEX_")).then(|| (name.trim().to_owned(), value))
        };
        let dot_env = text.lines().filter_map(assignment).collect();
        Ok(Self { settings: Settings::read(&folder, flags)?, dot_env, folder })
    }

    fn provider(&self) -> &str {
        self.settings.0[PROVIDER].as_str().unwrap_or(OPENAI)
    }

    fn definition(&self) -> &Value {
        &self.settings.0["model_providers"][self.provider()]
    }

    fn is_defined(&self) -> bool {
        self.definition().is_object()
            || [OPENAI, BEDROCK].contains(&self.provider())
            || LOCAL_PROVIDERS.contains(&self.provider())
    }

    fn signs_in_as_openai(&self) -> bool {
        self.provider() == OPENAI || self.definition()["requires_openai_auth"] == true
    }

    fn is_routing(&self, name: &str) -> bool {
        let definition = self.definition();
        let mut headers = definition["env_http_headers"].as_object().into_iter().flatten();
        let is_openais =
            (name.starts_with("OPENAI_") && name != API_KEY) || name == "CODEX_ACCESS_TOKEN";
        definition["env_key"] == name
            || headers.any(|(_, variable)| variable == name)
            || (is_openais && self.signs_in_as_openai())
            || (name.starts_with("CODEX_OSS_") && LOCAL_PROVIDERS.contains(&self.provider()))
            || (name.starts_with("AWS_") && self.provider() == BEDROCK)
    }

    fn endpoint(&self, variables: &Variables) -> Option<String> {
        let (provider, setting) = (self.provider(), |key| self.settings.0[key].as_str());
        let variable = |name| variables.get(name).map(String::as_str);
        if provider != OPENAI {
            let url = variable("CODEX_OSS_BASE_URL").or(self.definition()["base_url"].as_str());
            return Some(url.map_or(provider.to_owned(), host));
        }
        let urls =
            [setting("openai_base_url"), variable("OPENAI_BASE_URL"), setting("chatgpt_base_url")];
        let mut hosts = urls.into_iter().flatten().filter(|url| !url.is_empty()).map(host);
        hosts.find(|host| !["api.openai.com", "chatgpt.com"].contains(&host.as_str()))
    }

    /// Unknown where Codex keeps the sign-in in the system's keyring.
    fn account(&self) -> Option<String> {
        let file = self.signs_in_as_openai().then(|| self.folder.join("auth.json"))?;
        let stored: Value = lenient_json(&std::fs::read(file).ok()?).ok()?;
        let id = stored["tokens"]["account_id"].as_str().or(stored[API_KEY].as_str());
        Some(digest(&format!("{} {}", stored["auth_mode"], id.unwrap_or_default())))
    }

    /// Values are spelt as `-c` takes them.
    fn noted_settings(&self, flags: &Flags) -> BTreeMap<String, Noted> {
        let provider = self.provider();
        let mut noted = BTreeMap::from([(
            PROVIDER.to_owned(),
            Noted::Plain(Value::from(provider).to_string()),
        )]);
        noted.extend(flags.profile.clone().map(|name| (PROFILE.to_owned(), Noted::Plain(name))));
        let general = SIGN_IN_SETTINGS.into_iter().filter(|_| self.signs_in_as_openai());
        let general = general.filter_map(|key| Some((key.to_owned(), self.settings.0.get(key)?)));
        let fields = self.definition().as_object().into_iter().flatten();
        let fields =
            fields.map(|(field, value)| (format!("model_providers.{provider}.{field}"), value));
        for (key, value) in general.chain(fields) {
            let field = key.rsplit('.').next().unwrap_or_default();
            // Whatever is not known to be harmless counts as a secret.
            let is_plain = match value.as_str() {
                Some(url) if field.ends_with("_url") => is_plain_url(url),
                Some(_) => {
                    SIGN_IN_SETTINGS.contains(&field)
                        || ["name", "env_key", "wire_api"].contains(&field)
                }
                None => value.is_boolean() || value.is_number(),
            };
            noted.insert(key, Noted::of(&value.to_string(), is_plain));
        }
        noted
    }

    /// A rollout names its provider but not the endpoint. So the route is in doubt if a file could
    /// have changed the endpoint: the project's settings or, outside a hook, any profile.
    fn other_routes(&self, project: &Path, seen: Seen) -> Option<String> {
        let is_profile = |file: &PathBuf| file.to_string_lossy().ends_with(".config.toml");
        let profiles = (seen == Seen::Afterwards).then(|| disk::entries(&self.folder));
        let of_project = Some(project.join(".codex")).filter(|folder| *folder != self.folder);
        let mut files = (profiles.into_iter().flatten().filter(is_profile))
            .chain(of_project.map(|folder| folder.join("config.toml")));
        let reroutes = |Settings(other): Settings| match self.provider() {
            OPENAI => other.get("openai_base_url").or(other.get("chatgpt_base_url")).is_some(),
            provider => other["model_providers"].get(provider).is_some(),
        };
        let file = files.find(|file| Settings::of_file(file).is_ok_and(reroutes))?;
        Some(format!(
            "{} names another endpoint, which the session may have used",
            homes::abbreviated(&file)
        ))
    }
}
