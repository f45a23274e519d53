//! `ledger sessions`, and `show` of one.
