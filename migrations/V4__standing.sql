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
