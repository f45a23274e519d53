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
