-- Format 1. `fact` is the ledger. Every other table is derived from it, or is a convenience of this
-- machine whose loss costs nothing that cannot be read again. Times are Unix milliseconds.

CREATE TABLE fact (
    id      INTEGER PRIMARY KEY AUTOINCREMENT, -- local, for joins; never reused
    hash    BLOB NOT NULL UNIQUE,              -- the public name
    type    TEXT NOT NULL,
    version INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    body    TEXT NOT NULL                      -- canonical JSON
) STRICT;

------------------------------------------------------------------------------------------- Items

-- Each item as it stands; `id` is that of its fact.
CREATE TABLE item (
    id         INTEGER PRIMARY KEY,
    hash       BLOB NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    text       TEXT NOT NULL,
    details    TEXT NOT NULL, -- JSON
    scope      TEXT NOT NULL,
    said_by    TEXT NOT NULL,
    tier       TEXT NOT NULL,
    status     TEXT NOT NULL,
    answer     TEXT,
    until      INTEGER,
    at         INTEGER NOT NULL,
    last_at    INTEGER NOT NULL,
    session    TEXT,
    branch     TEXT,
    author     TEXT,
    seen       INTEGER NOT NULL,
    message    BLOB,
    line       INTEGER,
    synced_from TEXT
) STRICT;
CREATE INDEX item_by_standing ON item (status, tier, kind, last_at);
CREATE INDEX item_by_age ON item (status, tier, kind, at);

CREATE TABLE sighting (
    id       INTEGER PRIMARY KEY,
    item     BLOB NOT NULL,
    session  TEXT,
    branch   TEXT,
    worktree TEXT NOT NULL,
    via      TEXT NOT NULL
) STRICT;
CREATE INDEX sighting_by_item ON sighting (item);
CREATE INDEX sighting_by_session ON sighting (session, via);
CREATE INDEX sighting_by_branch ON sighting (branch);

CREATE TABLE mark (
    id   INTEGER PRIMARY KEY,
    item BLOB NOT NULL
) STRICT;
CREATE INDEX mark_by_item ON mark (item);

CREATE TABLE supersession (
    old BLOB NOT NULL,
    new BLOB NOT NULL,
    PRIMARY KEY (old, new)
) STRICT, WITHOUT ROWID;
CREATE INDEX supersession_by_new ON supersession (new);

-- The winning tombstone of each target.
CREATE TABLE tombstone (
    target  BLOB PRIMARY KEY,
    counter INTEGER NOT NULL,
    lifted  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

---------------------------------------------------------------------------------------- Sessions

CREATE TABLE session (
    name     TEXT PRIMARY KEY,
    first_at INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    ended_at INTEGER,
    guessed  INTEGER -- the version of the word rules that last read all of it; NULL with no messages
) STRICT, WITHOUT ROWID;
CREATE INDEX session_by_activity ON session (last_at);
CREATE INDEX session_by_guessed ON session (guessed);

CREATE TABLE session_event (
    id       INTEGER PRIMARY KEY,
    session  TEXT NOT NULL,
    step     TEXT NOT NULL,
    worktree TEXT NOT NULL,
    at       INTEGER NOT NULL
) STRICT;
CREATE INDEX session_event_by_session ON session_event (session);
CREATE INDEX session_event_by_step ON session_event (step, worktree, at);

CREATE TABLE sweep (
    id       INTEGER PRIMARY KEY,
    counter  INTEGER NOT NULL,
    session  TEXT,
    branch   TEXT,
    worktree TEXT NOT NULL,
    document BLOB,
    -- Whether it says where the work stands, or closes it.
    decisive INTEGER NOT NULL,
    closes   INTEGER NOT NULL
) STRICT;
CREATE INDEX sweep_closings ON sweep (worktree, branch, counter) WHERE closes;
CREATE INDEX sweep_by_counter ON sweep (counter);
CREATE INDEX sweep_by_session ON sweep (session, counter);
CREATE INDEX sweep_by_place ON sweep (worktree, branch, counter);

----------------------------------------------------------------------------------------- Capture

-- Messages, writes, compactions and restores. Their text stays in `fact` alone.
CREATE TABLE captured (
    id      INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    kind    TEXT NOT NULL, -- prompt, reply, write, compaction or restore
    at      INTEGER NOT NULL,
    line    INTEGER,
    branch  TEXT,
    path    TEXT
) STRICT;
CREATE INDEX captured_by_session ON captured (session, kind, at);
CREATE INDEX captured_by_path ON captured (path) WHERE kind = 'write';
CREATE INDEX captured_compactions ON captured (at) WHERE kind = 'compaction';

-- A copy of a message or summary that waits for the transcript to have its row.
CREATE TABLE early (
    session TEXT NOT NULL,
    kind    TEXT NOT NULL, -- reply or compaction
    at      INTEGER NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (session, kind)
) STRICT;

-- How far each transcript on this machine has been read. Without its row, a file is read again.
CREATE TABLE bookmark (
    path        TEXT PRIMARY KEY,
    session     TEXT NOT NULL,
    offset      INTEGER NOT NULL,
    settled     INTEGER,       -- the file's time of change, if nothing was left to do for it
    fingerprint TEXT NOT NULL,
    state       TEXT NOT NULL  -- JSON, with a few redacted words that wait for a later line
) STRICT;
CREATE INDEX bookmark_by_session ON bookmark (session);

-- The agent's own task list, as each session's transcript last showed it.
CREATE TABLE task_list (
    session TEXT PRIMARY KEY,
    tasks   TEXT NOT NULL -- JSON
) STRICT;

----------------------------------------------------------------------------------------- Guesses

CREATE TABLE guess (
    session TEXT NOT NULL,
    hash    BLOB NOT NULL,
    kind    TEXT NOT NULL,
    status  TEXT NOT NULL,
    at      INTEGER NOT NULL,
    body    TEXT NOT NULL, -- JSON
    PRIMARY KEY (session, hash)
) STRICT;
CREATE INDEX guess_by_hash ON guess (hash);
CREATE INDEX guess_by_standing ON guess (kind, status, at);

------------------------------------------------------------------------------------------ Search

-- The text comes already split and stemmed, and only its tokens are kept.
CREATE VIRTUAL TABLE item_search USING fts5 (
    title, body, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#'"
);
CREATE VIRTUAL TABLE message_search USING fts5 (
    body, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#'"
);

CREATE INDEX item_by_time ON item (last_at, id, kind, status);
CREATE INDEX item_by_scope ON item (scope) WHERE scope != '';
CREATE INDEX captured_messages ON captured (at) WHERE kind IN ('prompt', 'reply');

------------------------------------------------------------------------------------ This machine

-- Questions answered outside a conversation, until an agent has been told.
CREATE TABLE untold (
    question BLOB PRIMARY KEY,
    at       INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- For each remote, its commit and our latest fact when each last had all of the other's.
CREATE TABLE remote (
    name     TEXT PRIMARY KEY,
    tip      TEXT NOT NULL,
    last_row INTEGER NOT NULL,
    has_sent INTEGER NOT NULL
) STRICT;

-- The items that redaction renamed as they came in. A sender goes on using the old id.
CREATE TABLE renamed (
    old BLOB PRIMARY KEY,
    new BLOB NOT NULL
) STRICT, WITHOUT ROWID;

-- Hashes of the lines last written to each generated file, by which a hand edit is known.
CREATE TABLE generated (
    name     TEXT PRIMARY KEY,
    lines    BLOB NOT NULL,
    previous BLOB NOT NULL
) STRICT;

-- The ids that the brief held after each of a session's compactions, which count from one.
CREATE TABLE handover (
    session    TEXT NOT NULL,
    compaction INTEGER NOT NULL,
    ids        TEXT NOT NULL, -- JSON
    PRIMARY KEY (session, compaction)
) STRICT;
