//! Setting a client up, checking that, and undoing it. What is particular to one is in `clients`.

pub mod checks;
mod plan;
mod receipt;

pub use plan::{Change, Plan};

use crate::clients::shared::{Client, program};

/// Whether this machine has the client's folder or its command.
pub fn is_present(client: &dyn Client) -> bool {
    client.home().is_some_and(|folder| folder.is_dir())
        || program::on_path(client.about().command).next().is_some()
}
