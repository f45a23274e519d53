//! What makes a type of arguments into a tool.

use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::app::App;
use crate::error::{Error, Result};
use crate::text::{clip, inline};

/// The type gives the schema, and its doc comment the description.
pub trait Tool: JsonSchema + DeserializeOwned {
    const NAME: &str;
    const IS_READ_ONLY: bool;

    fn run(self, app: &mut App) -> Result<String>;
}

#[derive(Clone, Copy)]
pub struct Handler {
    pub name: &'static str,
    pub describe: fn() -> rmcp::model::Tool,
    pub call: fn(&mut App, JsonObject) -> Result<String>,
}

impl Handler {
    pub const fn of<T: Tool>() -> Self {
        Self { name: T::NAME, describe: describe::<T>, call: call::<T> }
    }
}

fn describe<T: Tool>() -> rmcp::model::Tool {
    let mut schema = schema::<T>();
    let description = schema.remove("description").and_then(|text| text.as_str().map(inline));
    // Nothing is ever erased, and the same call twice records nothing more.
    let hints = match ToolAnnotations::new().read_only(T::IS_READ_ONLY).open_world(false) {
        hints if T::IS_READ_ONLY => hints,
        hints => hints.destructive(false).idempotent(true),
    };
    rmcp::model::Tool::new(T::NAME, description.unwrap_or_default(), schema).with_annotations(hints)
}

fn call<T: Tool>(app: &mut App, mut arguments: JsonObject) -> Result<String> {
    // Some models fill in every argument, with null for those that they do not mean.
    arguments.retain(|_, value| !value.is_null());
    let tool: T = serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let properties = Value::Object(schema::<T>())["properties"].take();
        let names: Vec<_> =
            properties.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
        Error::input(clip(&error.to_string(), 300)).hint(format!(
            "`{}` takes {}",
            T::NAME,
            names.join(", ")
        ))
    })?;
    tool.run(app)
}

/// One flat schema, without the keywords that cost tokens and tell a model nothing.
fn schema<T: JsonSchema>() -> JsonObject {
    let trim = RecursiveTransform(|schema: &mut Schema| {
        for keyword in ["$schema", "title", "default", "format"] {
            schema.remove(keyword);
        }
        // An optional argument is simply left out.
        if let Some(Value::Array(types)) = schema.get("type") {
            schema.insert("type".to_owned(), types[0].clone());
        }
        if let Some(Value::Array(choices)) = schema.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
    });
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.with_transform(trim).into_generator().into_root_schema_for::<T>();
    std::mem::take(schema.ensure_object())
}
