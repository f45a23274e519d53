//! OpenCode 1 and 2: their database, their plugin and their events.
