-- Format 4. No fact is touched.

PRAGMA user_version = 4;

------------------------------------------------------------------------------------------- Audit

-- A model's verdicts on a compaction's summary, under that fact's number. They are null while the
-- summary waits to be sent. A verdict points into the summary, and copies none of its text.
CREATE TABLE judged_summary (
    id       INTEGER PRIMARY KEY,
    verdicts TEXT
) STRICT;

--------------------------------------------------------------------------------- Generated files

-- When we last wrote the file. An agent's write to it since then makes its edits the agent's.
ALTER TABLE generated ADD COLUMN at INTEGER NOT NULL DEFAULT 0;

------------------------------------------------------------------------------------------- Gate

-- Who gave each of an item's reasons, where that is not whom `said_by` names.
ALTER TABLE item ADD COLUMN reasons_by TEXT NOT NULL DEFAULT '{}'; -- JSON
INSERT OR IGNORE INTO pending SELECT id FROM item;

-- Each item that a sighting disputes; `id` is that of the sighting.
CREATE TABLE dispute (
    id      INTEGER NOT NULL,
    old     BLOB NOT NULL,
    new     BLOB NOT NULL,
    said_by TEXT NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (id, old)
) STRICT, WITHOUT ROWID;
CREATE INDEX dispute_by_old ON dispute (old, at);

------------------------------------------------------------------------------------------ Search

-- Words outside ASCII are split and stemmed differently now. While this has a row, the facts up to
-- that number may have their old tokens. A command indexes them again; a hook does not wait for it.
CREATE TABLE stale_search (up_to INTEGER NOT NULL) STRICT;
INSERT INTO stale_search SELECT id FROM fact ORDER BY id DESC LIMIT 1;

----------------------------------------------------------------------------------------- Distill

-- A digest of where the call went. Null for calls that were made before this was kept.
ALTER TABLE model_call ADD COLUMN destination TEXT;
