mod error;
mod model;
mod text;
mod transcripts;

fn main() {}
