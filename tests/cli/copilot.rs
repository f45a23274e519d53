//! GitHub Copilot CLI: its sessions, its hooks and its settings.
