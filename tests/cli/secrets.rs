//! Secrets are redacted before they are stored, and nothing else is.
