-- The views of `ledger sql`. Their names and columns are public: add to them, never change them.
-- They are made for each run, so that no other command pays for parsing them.

-- How each item that may hold somewhere stands in what is checked out.
CREATE TEMP TABLE judged (hash BLOB PRIMARY KEY, status TEXT, standing TEXT) WITHOUT ROWID;

CREATE TEMP VIEW items AS SELECT
    lower(hex(substr(hash, 1, 4))) AS id,
    kind,
    text,
    details ->> 'title' AS title,
    details ->> 'why' AS why,
    details ->> 'evidence' AS evidence,
    details -> 'rejected' AS rejected,
    details -> 'options' AS options,
    details -> 'files' AS files,
    scope,
    said_by,
    tier,
    coalesce(judged.status, item.status) AS status,
    answer,
    (SELECT json_group_array(lower(hex(substr(old, 1, 4)))) FROM supersession WHERE new = hash)
        AS supersedes,
    seen,
    strftime('%FT%H:%M:%fZ', at / 1000.0, 'unixepoch') AS at,
    session,
    branch,
    author,
    line,
    coalesce(details -> 'cues', '[]') AS cues,
    quote,
    sessions,
    coalesce(details -> 'before', '[]') AS before,
    coalesce(details -> 'ask', '[]') AS ask,
    coalesce(standing, 'ended') AS standing
FROM item LEFT JOIN judged USING (hash);

CREATE TEMP VIEW messages AS SELECT
    lower(hex(substr(hash, 1, 4))) AS id,
    kind,
    coalesce(unpacked(body) ->> 'text', '') AS text,
    strftime('%FT%H:%M:%fZ', fact.at / 1000.0, 'unixepoch') AS at,
    session,
    branch,
    line
FROM captured JOIN fact USING (id) WHERE kind IN ('prompt', 'reply');

CREATE TEMP VIEW writes AS SELECT
    path,
    strftime('%FT%H:%M:%fZ', fact.at / 1000.0, 'unixepoch') AS at,
    session
FROM captured JOIN fact USING (id) WHERE kind = 'write';

CREATE TEMP VIEW compactions AS SELECT
    lower(hex(substr(hash, 1, 4))) AS id,
    unpacked(body) ->> 'trigger' AS trigger,
    unpacked(body) ->> 'tokens_before' AS tokens_before,
    unpacked(body) ->> 'summary' AS summary,
    strftime('%FT%H:%M:%fZ', fact.at / 1000.0, 'unixepoch') AS at,
    session,
    line
FROM captured JOIN fact USING (id) WHERE kind = 'compaction';
