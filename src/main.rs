mod error;
mod formats;
mod model;
mod text;
mod transcripts;

fn main() {}
