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

---------------------------------------------------------------------------------------- Standing

-- Each commit at which a line of work was seen, and by which session; '' stands for none. A line is
-- a branch, or `detached:` and a worktree.
CREATE TABLE spot (
    line    TEXT NOT NULL,
    head    TEXT NOT NULL,
    session TEXT NOT NULL,
    after_merge INTEGER NOT NULL DEFAULT 0,
    UNIQUE (line, head, session, after_merge)
) STRICT;
INSERT OR IGNORE INTO spot (line, head, session)
SELECT coalesce(branch, iif(via = 'sync', '', 'detached:' || worktree)), coalesce(head, ''),
    coalesce(session, '')
FROM (
    SELECT id, via, branch, worktree, head, session FROM sighting
    UNION ALL SELECT id, '', branch, worktree,
        iif(body ->> 'stood_at' IS NULL, body ->> 'commit', NULL), session
    FROM sweep JOIN fact USING (id) WHERE json_valid(body)
    UNION ALL SELECT id, '', body ->> 'branch', worktree, body ->> 'commit', session
    FROM session_event JOIN fact USING (id) WHERE json_valid(body))
WHERE branch NOT NULL OR head NOT NULL ORDER BY id;

-- The spots whose work has reached the trunk.
CREATE TABLE merge (
    id   INTEGER PRIMARY KEY,
    line TEXT NOT NULL,
    head TEXT NOT NULL,
    after_merge INTEGER NOT NULL
) STRICT;
CREATE INDEX merge_by_spot ON merge (line, head);

-- A superseded item may still hold on some branch, so it too is listed under its branches and files.
INSERT OR IGNORE INTO pending SELECT id FROM item;

------------------------------------------------------------------------------------------ Guards

CREATE INDEX item_guarded ON item (id)
WHERE details ->> '$.before[0]' IS NOT NULL OR details ->> '$.ask[0]' IS NOT NULL;

----------------------------------------------------------------------------------------- Clients

-- The turns that a client has taken back for now, as OpenCode's /undo does until /redo or the next
-- prompt. They are left out as those of an `undo` fact are: from `since`, up to but not at `at`.
CREATE TABLE pending_undo (
    session TEXT PRIMARY KEY,
    since   INTEGER NOT NULL,
    at      INTEGER NOT NULL
) STRICT;

---------------------------------------------------------------------------------- Imported rules

-- The files of instructions or of memory that an item was imported from.
ALTER TABLE item ADD COLUMN sources TEXT NOT NULL DEFAULT '[]'; -- JSON
CREATE INDEX item_with_sources ON item (id) WHERE sources != '[]';
