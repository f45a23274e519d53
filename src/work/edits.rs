//! Turns what a person wrote in a generated file into items, before the file is rewritten.

use crate::formats::notes;
use crate::model::{By, Draft};
use crate::store::Lines;

pub fn drafts(text: &str, ours: &Lines) -> Vec<Draft> {
    let added = notes::added(text, |line| ours.contains(line));
    added.into_iter().map(|draft| Draft { by: By::Person, ..draft }).collect()
}
