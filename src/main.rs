mod error;
mod model;
mod text;

fn main() {}
