//! What someone typed as a search, and where a text matches it.

mod snippet;
mod terms;

pub use snippet::Snippet;
pub use terms::Terms;
