-- Format 2. No fact is touched: long ones may now be compressed, and derived tables change shape.

PRAGMA user_version = 2;

-- SQLite has no ALTER for a column's type. Widening one changes nothing on disk, and a rebuilt table
-- would lose its place at the start of the file, by which a repair finds it.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, 'body    TEXT', 'body    ANY ') WHERE name = 'fact';
PRAGMA writable_schema = RESET;

------------------------------------------------------------------------------------------- Items

-- Each live item under each branch whose work it is part of; '' stands for every branch.
CREATE TABLE on_branch (
    id      INTEGER NOT NULL,
    branch  TEXT NOT NULL,
    tier    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    last_at INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (id, branch)
) STRICT, WITHOUT ROWID;
INSERT INTO on_branch
SELECT DISTINCT item.id, coalesce(sighting.branch, ''), tier, kind, last_at, at
FROM item JOIN sighting ON sighting.item = item.hash
WHERE status IN ('active', 'open', 'snoozed')
    AND (via != 'import' OR tier = 'priority' OR kind = 'question')
    AND (via != 'sync' OR tier = 'priority' AND synced_from IS NOT NULL);
CREATE INDEX on_branch_by_standing ON on_branch (branch, tier, kind, last_at, id, at);

-- When a mark takes effect: the end of a snooze, or else when it was made.
ALTER TABLE mark ADD COLUMN due INTEGER;
UPDATE mark SET due = (
    SELECT coalesce(CAST(round(unixepoch(body ->> 'until', 'subsec') * 1000) AS INTEGER), at)
    FROM fact WHERE fact.id = mark.id);
CREATE INDEX mark_by_due ON mark (due);

----------------------------------------------------------------------------------------- Guesses

ALTER TABLE guess RENAME TO guess_as_json;
CREATE TABLE guess (
    id         INTEGER PRIMARY KEY,
    session    TEXT NOT NULL,
    hash       BLOB NOT NULL,
    kind       TEXT NOT NULL,
    status     TEXT NOT NULL,
    at         INTEGER NOT NULL,
    confidence TEXT NOT NULL,
    said_in    TEXT,          -- the parent, for what a fork inherited
    repeat     INTEGER NOT NULL,
    branch     TEXT,
    message    BLOB,
    line       INTEGER,
    ended_at   INTEGER,
    text       TEXT NOT NULL,
    details    TEXT NOT NULL, -- JSON
    answer     TEXT
) STRICT;
INSERT INTO guess
SELECT NULL, session, hash, kind, status, at, body ->> 'confidence',
    nullif(coalesce(body ->> '$.identity.session', body ->> 'session'), session),
    coalesce(body ->> '$.identity.repeat', 0), body ->> 'branch', unhex(body ->> 'message'),
    body ->> 'line', CAST(round(unixepoch(body ->> 'ended_at', 'subsec') * 1000) AS INTEGER),
    coalesce(body ->> '$.identity.text', ''), coalesce(body -> 'details', '{}'), body ->> 'answer'
FROM guess_as_json ORDER BY rowid;
DROP TABLE guess_as_json;
CREATE INDEX guess_by_session ON guess (session, status);
CREATE INDEX guess_by_hash ON guess (hash);
CREATE INDEX guess_by_standing ON guess (kind, status, at);

------------------------------------------------------------------------------------------ Search

-- A search looks each word up in each segment, so two of a size are already worth merging.
INSERT INTO item_search (item_search, rank) VALUES ('usermerge', 2);
INSERT INTO message_search (message_search, rank) VALUES ('usermerge', 2);
