-- Format 3. No fact is touched. Items gain what recall and `distill` need to know of them.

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
