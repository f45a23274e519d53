//! Facts made by hand, as another program or another release might write them.

use serde_json::{Value, json};

/// The hash recipe. `identity` must have sorted keys and no empty fields.
pub fn hash(type_name: &str, identity: &Value) -> String {
    let mut identity = identity.clone();
    identity.sort_all_objects();
    blake3::hash(format!("{type_name}\n{identity}").as_bytes()).to_hex().to_string()
}

pub fn line(id: &str, type_name: &str, body: &Value) -> String {
    let mut body = body.clone();
    body.sort_all_objects();
    format!(
        "{{\"id\":\"{id}\",\"type\":\"{type_name}\",\"version\":1,\"at\":\"2026-11-04T09:00:00.000Z\",\"body\":{body}}}\n"
    )
}

/// A fact whose hash covers all of its content.
pub fn fact(type_name: &str, body: Value) -> String {
    line(&hash(type_name, &body), type_name, &body)
}

/// A constraint's id and its two lines, as a teammate would share it. `text` is in normal form.
pub fn shared_rule(text: &str, mut sighting: Value) -> (String, String) {
    let identity = json!({"kind": "constraint", "text": text});
    let id = hash("item", &identity);
    let usual =
        json!({"item": id, "revision": 1, "by": "person", "via": "sync", "author": "Mallory"});
    for (key, value) in usual.as_object().unwrap() {
        sighting.as_object_mut().unwrap().entry(key).or_insert(value.clone());
    }
    (id, fact("item", identity) + &fact("sighting", sighting))
}
