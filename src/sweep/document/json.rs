//! The JSON form.

use serde_json::{Map, Value};

use super::entries::canonical_key;
use super::{Node, too_many};
use crate::model::{Kind, limits, parse_name};
use crate::text::clip;

pub(super) fn read(text: &str, faults: &mut Vec<String>) -> Vec<Node> {
    let document = match serde_json::from_str(text) {
        Ok(document) if count(&document) > limits::SWEEP_VALUES => {
            faults.push(too_many(limits::SWEEP_VALUES, "values"));
            return Vec::new();
        }
        Ok(Value::Object(document)) => document,
        Ok(items) => Map::from_iter([("items".to_owned(), items)]),
        Err(error) => {
            faults.push(format!("it is not valid JSON: {error}; mend it, or use the line form"));
            return Vec::new();
        }
    };
    let mut entries = Vec::new();
    for (key, value) in document {
        for (place, element) in elements(&clip(&key, 40), value) {
            entries.extend(match (canonical_key(&key).as_str(), element) {
                ("items", Value::Null) => None,
                ("items", element) => item(&place, element, faults),
                (name @ ("read" | "file"), Value::Object(fields)) => {
                    Some(with_fields(&place, name, "path", fields, faults))
                }
                ("answered", Value::Object(fields)) => {
                    Some(with_fields(&place, &key, "id", fields, faults))
                }
                (_, element) => scalar(&place, &key, element, faults),
            });
        }
    }
    entries
}

fn count(value: &Value) -> usize {
    1 + match value {
        Value::Array(list) => list.iter().map(count).sum(),
        Value::Object(fields) => fields.values().map(count).sum(),
        _ => 0,
    }
}

fn item(place: &str, element: Value, faults: &mut Vec<String>) -> Option<Node> {
    let Value::Object(mut fields) = element else {
        faults.push(format!(
            r#"{place}: an item is an object; write {{"kind": "note", "text": "…"}}"#
        ));
        return None;
    };
    let kind = take(&mut fields, "kind");
    let kind = kind.as_str().ok_or_else(|| "missing; say which, such as `decision`".to_owned());
    match kind.and_then(parse_name::<Kind>) {
        Ok(kind) => Some(with_fields(place, kind.into(), "text", fields, faults)),
        Err(fault) => {
            faults.push(format!("{place}.kind: {fault}"));
            None
        }
    }
}

/// An object as an entry whose value is the field called `main`.
fn with_fields(
    place: &str,
    key: &str,
    main: &str,
    mut fields: Map<String, Value>,
    faults: &mut Vec<String>,
) -> Node {
    let value = scalar(&format!("{place}.{main}"), main, take(&mut fields, main), faults);
    let mut entry = Node::new(place, key, &value.unwrap_or_default().value);
    for (name, value) in fields {
        for (place, element) in elements(&format!("{place}.{}", clip(&name, 40)), value) {
            entry.fields.extend(scalar(&place, &name, element, faults));
        }
    }
    entry
}

fn take(fields: &mut Map<String, Value>, name: &str) -> Value {
    let key = fields.keys().find(|key| key.eq_ignore_ascii_case(name)).cloned();
    key.and_then(|key| fields.remove(&key)).unwrap_or_default()
}

/// A list's elements, or a lone value as the only one. An empty list stands as one null, so that
/// its key is still checked.
fn elements(place: &str, value: Value) -> Vec<(String, Value)> {
    match value {
        Value::Array(list) if list.is_empty() => vec![(place.to_owned(), Value::Null)],
        Value::Array(list) => {
            list.into_iter().enumerate().map(|(i, v)| (format!("{place}[{i}]"), v)).collect()
        }
        value => vec![(place.to_owned(), value)],
    }
}

fn scalar(place: &str, key: &str, value: Value, faults: &mut Vec<String>) -> Option<Node> {
    let text = match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Array(_) | Value::Object(_) => {
            faults.push(format!("{place}: expected text here, not a list or an object"));
            return None;
        }
    };
    Some(Node::new(place, key, text.trim()))
}
