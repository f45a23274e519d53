//! Where Claude Code sends its requests. Environment variables decide that, and each settings file
//! can set more of them.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::clients::shared::json::{Raw, lenient_json};
use crate::clients::shared::one_shot::{
    Noted, Route, Seen, Trace, Variables, digest, environment, host, is_plain_url, is_proxy,
    process,
};
use crate::error::{Error, OnPath, Result};
use crate::project::homes;

const HOME: &str = "CLAUDE_CONFIG_DIR";
const BASE_URL: &str = "ANTHROPIC_BASE_URL";
const API_KEY: &str = "ANTHROPIC_API_KEY";
const AUTH_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";
const OAUTH_TOKEN: &str = "CLAUDE_CODE_OAUTH_TOKEN";

/// Each is turned on by `CLAUDE_CODE_USE_` and its name.
const CLOUDS: [(&str, &str); 7] = [
    ("BEDROCK", "Amazon Bedrock"),
    ("MANTLE", "Amazon Bedrock"),
    ("ANTHROPIC_AWS", "AWS"),
    ("VERTEX", "Google Vertex AI"),
    ("ANTHROPIC_GOOGLE_CLOUD", "Google Cloud"),
    ("FOUNDRY", "Microsoft Foundry"),
    ("GATEWAY", "a gateway"),
];

/// The variables of the clouds' own libraries, which count only where a cloud is in use.
const CLOUD_PREFIXES: [&str; 7] =
    ["AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "CLOUD_ML_", "VERTEX_"];

/// The settings that name a command to run for a key, or for headers.
const HELPERS: [&str; 5] = [
    "apiKeyHelper",
    "customHeadersHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
];

/// Whether a variable is Claude Code's own. A call gets these only if the session had them.
fn is_claudes(name: &str) -> bool {
    let own = name.strip_prefix("CLAUDE_CODE_").unwrap_or_default();
    let cloud = own.strip_prefix("USE_").or(own.strip_prefix("SKIP_")).unwrap_or_default();
    name.starts_with("ANTHROPIC_")
        || [OAUTH_TOKEN, "CLAUDE_SECURESTORAGE_CONFIG_DIR", "CLAUDE_CODE_EXTRA_BODY"]
            .contains(&name)
        || own.starts_with("CLIENT_CERT")
        || own.starts_with("CLIENT_KEY")
        || CLOUDS.iter().any(|(known, _)| cloud.starts_with(known))
}

/// A call never gets these: it names its model, takes the standard tier, and has no host
/// application to sign in for it.
fn is_left_out(name: &str) -> bool {
    (name.starts_with("ANTHROPIC_") && (name.contains("MODEL") || name.ends_with("SERVICE_TIER")))
        || (name.starts_with("CLAUDE_CODE_")
            && (name.contains("_HOST") || name.ends_with("_FILE_DESCRIPTOR")))
}

fn is_routing(name: &str, is_cloud: bool) -> bool {
    let is_clouds = is_cloud && CLOUD_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    !is_left_out(name) && (is_claudes(name) || is_proxy(name) || is_clouds)
}

/// Whatever is not known to be harmless counts as a secret.
fn is_plain(name: &str, value: &str) -> bool {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    match ends_with(&["_URL"]) || is_proxy(name) {
        true => is_plain_url(value),
        false => {
            ends_with(&["_REGION", "_PROFILE", "_PROJECT", "_PROJECT_ID", "_RESOURCE", "_DIR"])
                || ["0", "1", "true", "false"].contains(&value)
        }
    }
}

pub fn observe(folder: &Path, seen: Seen) -> Result<Route> {
    let home = homes::variable(HOME).map(|home| std::path::absolute(&home).unwrap_or(home));
    let (files, own) = (Files::read(home.as_deref(), folder)?, environment());
    let (state, user, project) =
        (text_of(&files.state.env), env_of(&files.user), files.project_env());
    // Settings win over the shell, and a hook's environment is the result of that.
    let layers = match seen {
        Seen::InHook => [&state, &user, &project, &own],
        Seen::Afterwards => [&own, &state, &user, &project],
    };
    let mut variables: Variables = layers.into_iter().flat_map(Variables::clone).collect();
    variables.retain(|name, value| !value.is_empty() && !files.state.declines(name, value));
    let cloud = cloud_of(|name| variables.get(name).map(String::as_str));
    variables.retain(|name, _| is_routing(name, cloud.is_some()));

    let noted =
        |(name, value): (&String, &String)| (name.clone(), Noted::of(value, is_plain(name, value)));
    let mut route = Route {
        endpoint: endpoint(&variables, cloud),
        home,
        variables: variables.iter().map(noted).collect(),
        settings: helpers(&files.user)
            .map(|(key, run)| (key.to_owned(), Noted::of(run, false)))
            .collect(),
        ..Route::default()
    };
    if seen == Seen::InHook {
        let client = own.get("CLAUDE_PID").and_then(|id| id.parse().ok());
        let names = client.map(process::variable_names).unwrap_or_default();
        for name in names.iter().filter(|name| !is_proxy(name)) {
            // An application that starts the client may hand it a token through an open file.
            let token = name
                .strip_suffix("_FILE_DESCRIPTOR")
                .filter(|name| name.ends_with("_TOKEN") || name.ends_with("_KEY"));
            let is_hidden = is_routing(name, cloud.is_some()) && !own.contains_key(name);
            if let Some(name) = token.or(is_hidden.then_some(name)) {
                route.variables.entry(name.to_owned()).or_insert(Noted::Hidden);
            }
        }
    }
    route.account = files.state.account().filter(|_| uses_stored_sign_in(&route));
    route.doubt = doubt(&route, &files, &variables, |name| {
        seen == Seen::InHook && (own.contains_key(name) || name == OAUTH_TOKEN)
    });
    if seen == Seen::Afterwards
        && variables.get(API_KEY).is_some_and(|key| files.state.may_prefer_sign_in_to(key))
    {
        route.doubt = Some(format!("{API_KEY} is set, but the session may have used your sign-in"));
    }
    Ok(route)
}

/// `was_applied` says whether the client is known to have taken a variable from the settings.
fn doubt(
    route: &Route,
    files: &Files,
    variables: &Variables,
    was_applied: impl Fn(&str) -> bool,
) -> Option<String> {
    // These files may come with a cloned repository, so they alone never decide where a request
    // goes.
    if let Some((helper, _)) = files.project.iter().flat_map(helpers).next() {
        return Some(format!(
            "the project's settings name an `{helper}`, which only Claude Code itself should run"
        ));
    }
    let mut from_project =
        files.project_env().into_keys().filter(|name| variables.contains_key(name));
    if let Some(name) = from_project.find(|name| !was_applied(name)) {
        return Some(format!(
            "the project's settings set {name}, and the session may or may not have used it"
        ));
    }
    let body = variables.get("CLAUDE_CODE_EXTRA_BODY");
    if body.is_some_and(|body| body.contains("service_tier") || body.contains("\"speed\"")) {
        return Some("CLAUDE_CODE_EXTRA_BODY asks for a service tier".to_owned());
    }
    let is_hidden_endpoint = |(name, noted): &(&String, &Noted)| {
        **noted == Noted::Hidden && (name.ends_with("_URL") || name.contains("_USE_"))
    };
    let (name, _) = route.variables.iter().find(is_hidden_endpoint)?;
    Some(format!("the client hid {name} from its hooks"))
}

fn cloud_of<'a>(value_of: impl Fn(&str) -> Option<&'a str>) -> Option<&'static str> {
    let is_on =
        |value: &str| !["", "0", "false", "no", "off"].contains(&value.to_lowercase().as_str());
    let is_used = |name| value_of(&format!("CLAUDE_CODE_USE_{name}")).is_some_and(is_on);
    CLOUDS.iter().find(|(name, _)| is_used(name)).map(|(_, cloud)| *cloud)
}

fn cloud_on(route: &Route) -> Option<&'static str> {
    cloud_of(|name| route.variables.get(name).map(|noted| noted.plain().unwrap_or("on")))
}

fn endpoint(variables: &Variables, cloud: Option<&str>) -> Option<String> {
    let Some(cloud) = cloud else {
        let other =
            variables.get(BASE_URL).map(|url| host(url)).filter(|host| host != "api.anthropic.com");
        return other
            .or(variables.get("ANTHROPIC_UNIX_SOCKET").map(|_| "a local socket".to_owned()));
    };
    let own_url =
        variables.iter().find(|(name, _)| name.ends_with("_BASE_URL") && *name != BASE_URL);
    Some(own_url.map_or(cloud.to_owned(), |(_, url)| format!("{cloud} at {}", host(url))))
}

fn has_token(route: &Route) -> bool {
    route.variables.contains_key(AUTH_TOKEN) || route.settings.contains_key("apiKeyHelper")
}

fn uses_stored_sign_in(route: &Route) -> bool {
    let has = |name| route.variables.contains_key(name);
    !has_token(route) && !has(API_KEY) && !has(OAUTH_TOKEN) && cloud_on(route).is_none()
}

pub fn trace(row: Raw, trace: &mut Trace) {
    match row.get("type").name() {
        "api-request-route" => {
            trace.providers.extend(row.get("provider").text().map(String::from));
            trace.sign_ins.extend(row.get("credential").text().map(String::from));
        }
        "assistant" => {
            let message = row.get("message");
            trace.add_model(message.get("model").name());
            // Older releases write no route, but a cloud marks the id of each reply.
            for (start, cloud) in [("msg_bdrk_", "bedrock"), ("msg_vrtx_", "vertex")] {
                if message.get("id").name().starts_with(start) {
                    trace.providers.insert(cloud.to_owned());
                }
            }
        }
        _ => {}
    }
}

pub fn contradiction(route: &Route, trace: &Trace) -> Option<String> {
    let is_vendors = |provider: &String| ["anthropic", "firstParty"].contains(&provider.as_str());
    let elsewhere = match &route.endpoint {
        Some(_) => trace.providers.iter().any(is_vendors).then(|| "Anthropic".to_owned()),
        None => {
            let model = trace.models.iter().find(|model| !model.starts_with("claude-"));
            let provider = trace.providers.iter().find(|provider| !is_vendors(provider));
            let model = model.map(|model| format!("the model {model}"));
            model.or(provider.map(|_| "a provider other than Anthropic".to_owned()))
        }
    };
    if let Some(elsewhere) = elsewhere {
        return Some(format!("the transcript shows requests to {elsewhere}"));
    }
    let has_key = route.variables.contains_key(API_KEY);
    let is_possible = |sign_in: &&String| match sign_in.as_str() {
        "login" => !has_key && !has_token(route),
        // Signing in to the Console stores a key.
        "key" => has_key || route.account.is_some() || route.settings.contains_key("apiKeyHelper"),
        "token" => has_token(route),
        _ => true,
    };
    let other = trace.sign_ins.iter().find(|sign_in| !is_possible(sign_in))?;
    Some(format!("the transcript shows another way of signing in ({other})"))
}

pub fn follow(command: &mut Command, route: &Route, folder: &Path) -> Result<()> {
    let (files, mut own) = (Files::read(route.home.as_deref(), folder)?, environment());
    let is_cloud = cloud_on(route).is_some();
    let (mut state, mut user, mut project) =
        (text_of(&files.state.env), env_of(&files.user), files.project_env());

    // The call loads no settings file, so the rest of the user's variables are handed to it.
    command.args(["--setting-sources", ""]).envs(&user);
    // A proxy that the person needs now is never bypassed.
    let chooses = |name: &str| !is_proxy(name) && is_routing(name, is_cloud);
    for name in own.keys().chain(user.keys()).filter(|name| chooses(name) || is_left_out(name)) {
        command.env_remove(name);
    }
    match &route.home {
        Some(home) => command.env(HOME, home),
        None => command.env_remove(HOME),
    };
    state.retain(|name, _| chooses(name));
    route.refuse_override(".claude.json", &state)?;
    for source in [&mut own, &mut project, &mut user, &mut state] {
        source.retain(|name, value| !files.state.declines(name, value));
    }
    route.set_variables(command, &[&own, &project, &user, &state])?;

    if uses_stored_sign_in(route) {
        route.refuse_other_account(files.state.account())?;
        // With nobody signed in, the session can only have had a token that no hook saw.
        if let (None, None, Some(token)) = (&route.account, &route.endpoint, own.get(OAUTH_TOKEN)) {
            command.env(OAUTH_TOKEN, token);
        }
    }
    let mut settings = Map::new();
    for (key, noted) in &route.settings {
        let Some(run) = files.user[key].as_str().filter(|run| noted.matches(run)) else {
            return Err(Error::failed(format!("your `{key}` has changed since the session"))
                .hint("put that setting back as it was"));
        };
        settings.insert(key.clone(), run.into());
    }
    if !settings.is_empty() {
        command.arg("--settings").arg(Value::Object(settings).to_string());
    }
    Ok(())
}

struct Files {
    state: State,
    user: Value,
    /// The shared file, then the local one.
    project: [Value; 2],
}

impl Files {
    fn read(home: Option<&Path>, folder: &Path) -> Result<Self> {
        let person = homes::home().unwrap_or_default();
        let user_folder = home.map_or(person.join(".claude"), Path::to_owned);
        // Claude Code also passes over a settings file that it cannot read.
        let settings = |file: PathBuf| {
            std::fs::read(file).ok().and_then(|bytes| lenient_json(&bytes).ok()).unwrap_or_default()
        };
        let user_file = user_folder.join("settings.json");
        let project = ["settings.json", "settings.local.json"].map(|name| {
            let file = folder.join(".claude").join(name);
            if file == user_file { Value::Null } else { settings(file) }
        });
        let state = State::read(&home.unwrap_or(&person).join(".claude.json"))?;
        Ok(Self { state, user: settings(user_file), project })
    }

    fn project_env(&self) -> Variables {
        self.project.iter().flat_map(env_of).collect()
    }
}

fn env_of(settings: &Value) -> Variables {
    text_of(&settings["env"])
}

/// People write `1` and `true` for a variable, with no quotes.
fn text_of(variables: &Value) -> Variables {
    let as_text = |(name, value): (&String, &Value)| {
        (name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    variables.as_object().into_iter().flatten().map(as_text).collect()
}

fn helpers(settings: &Value) -> impl Iterator<Item = (&'static str, &str)> {
    HELPERS
        .into_iter()
        .filter_map(|key| Some((key, settings[key].as_str().filter(|run| !run.is_empty())?)))
}

/// The little that we need of `.claude.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    env: Value,
    oauth_account: Value,
    custom_api_key_responses: Value,
}

impl State {
    /// One that cannot be read is an error, since it may list a key as declined.
    fn read(file: &Path) -> Result<Self> {
        if !file.exists() {
            return Ok(Self::default());
        }
        lenient_json(&std::fs::read(file).on_path("read", file)?).map_err(|_| {
            Error::failed(format!("{} is not valid JSON", homes::abbreviated(file)))
                .hint("mend that file")
        })
    }

    fn account(&self) -> Option<String> {
        let ids = ["accountUuid", "organizationUuid", "emailAddress"];
        let ids = ids.map(|id| self.oauth_account[id].as_str().unwrap_or_default());
        self.oauth_account.is_object().then(|| digest(&ids.join(" ")))
    }

    /// `claude -p` would use such a key without asking.
    fn declines(&self, name: &str, value: &str) -> bool {
        name == API_KEY && self.lists("rejected", value)
    }

    fn may_prefer_sign_in_to(&self, key: &str) -> bool {
        self.oauth_account.is_object() && !self.lists("approved", key)
    }

    /// The lists hold the end of each key.
    fn lists(&self, answer: &str, key: &str) -> bool {
        let endings = self.custom_api_key_responses[answer].as_array().into_iter().flatten();
        endings
            .filter_map(Value::as_str)
            .any(|ending| !ending.trim().is_empty() && key.trim().ends_with(ending.trim()))
    }
}
