//! `ledger browse`, in a pseudo-terminal.
