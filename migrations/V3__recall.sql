-- Format 3. No fact is touched. It adds what recall, `distill` and rewinds need.

PRAGMA user_version = 3;

------------------------------------------------------------------------------------------- Items

-- The person's own words, in how many sessions they said it, and whether they pinned it.
ALTER TABLE item ADD COLUMN quote TEXT;
ALTER TABLE item ADD COLUMN sessions INTEGER NOT NULL DEFAULT 0;
ALTER TABLE item ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
CREATE INDEX item_pinned ON item (at) WHERE pinned;
CREATE INDEX item_repeated ON item (sessions) WHERE sessions > 1;

-- The commit that was checked out.
ALTER TABLE sighting ADD COLUMN head TEXT;
UPDATE sighting SET head = (SELECT body ->> 'commit' FROM fact WHERE fact.id = sighting.id)
WHERE via = 'sync';

-- Each live item under each file or folder that it names.
CREATE TABLE item_path (
    path TEXT NOT NULL,
    id   INTEGER NOT NULL,
    PRIMARY KEY (path, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX item_path_by_item ON item_path (id);

-- Facts to derive again, which takes more than SQL. Whoever next opens the ledger empties it.
CREATE TABLE pending (id INTEGER PRIMARY KEY) STRICT;
INSERT INTO pending SELECT id FROM item;

----------------------------------------------------------------------------------------- Guesses

-- Which version of the word rules has read a session, and up to which prompt, so that they can go
-- on from there.
ALTER TABLE session ADD COLUMN guessed_by INTEGER NOT NULL DEFAULT 0;
ALTER TABLE session ADD COLUMN guessed_to INTEGER;
CREATE INDEX guess_by_time ON guess (session, kind, at);
CREATE INDEX fact_tombstones ON fact (at) WHERE type = 'tombstone';

----------------------------------------------------------------------------------------- Capture

-- For an `undo`, when the first message that it takes back was sent.
ALTER TABLE session_event ADD COLUMN since INTEGER;

-- Transcripts are read once more, for the plans and rewinds that earlier releases passed over.
UPDATE bookmark SET settled = NULL, state = '';

------------------------------------------------------------------------------------------ Search

-- Summaries are searched too.
INSERT OR IGNORE INTO pending SELECT id FROM captured WHERE kind = 'compaction';

-------------------------------------------------------------------------------------------- Sync

-- An earlier release may have left out or redacted what it did not know, so each remote is read again.
UPDATE remote SET tip = '';

----------------------------------------------------------------------------------------- Distill

-- The line up to which a model has read each session, on this machine.
CREATE TABLE distilled (
    session TEXT PRIMARY KEY,
    line    INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Each call of a model: what it used, and why it failed if it did.
CREATE TABLE model_call (
    id      INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    at      INTEGER NOT NULL,
    tokens  INTEGER NOT NULL,
    fault   TEXT
) STRICT;
CREATE INDEX model_call_by_session ON model_call (session);

-- A mark names no session, so this says which ones go when a session is forgotten.
CREATE TABLE distilled_mark (
    session TEXT NOT NULL,
    mark    BLOB NOT NULL,
    PRIMARY KEY (session, mark)
) STRICT, WITHOUT ROWID;

-- The rules whose rise to Priority the person has been told of.
CREATE TABLE announced (item BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;
