-- The views of `ledger sql`. Their names and columns are public: add to them, never change them.
-- They are made for each run, so that no other command pays for parsing them.

CREATE TEMP VIEW items AS SELECT
    lower(hex(substr(hash, 1, 4))) AS id,
    kind,
    text,
    details ->> 'why' AS why,
    details ->> 'evidence' AS evidence,
    details -> 'rejected' AS rejected,
    details -> 'options' AS options,
    details -> 'files' AS files,
    scope,
    said_by,
    tier,
    iif(status = 'snoozed' AND until <= unixepoch() * 1000, 'open', status) AS status,
    answer,
    (SELECT json_group_array(lower(hex(substr(old, 1, 4)))) FROM supersession WHERE new = hash)
        AS supersedes,
    seen,
    strftime('%FT%H:%M:%fZ', at / 1000.0, 'unixepoch') AS at,
    session,
    branch
FROM item;

CREATE TEMP VIEW captured_fact AS SELECT
    lower(hex(substr(hash, 1, 4))) AS id,
    strftime('%FT%H:%M:%fZ', fact.at / 1000.0, 'unixepoch') AS at,
    kind, session, branch, line, path, body
FROM captured JOIN fact USING (id);

CREATE TEMP VIEW messages AS
SELECT id, kind, coalesce(body ->> 'text', '') AS text, at, session, branch, line
FROM captured_fact WHERE kind IN ('prompt', 'reply');

CREATE TEMP VIEW writes AS
SELECT path, at, session FROM captured_fact WHERE kind = 'write';

CREATE TEMP VIEW compactions AS
SELECT id, body ->> 'trigger' AS trigger, body ->> 'tokens_before' AS tokens_before,
    body ->> 'summary' AS summary, at, session, line
FROM captured_fact WHERE kind = 'compaction';
