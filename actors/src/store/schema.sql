-- Version 1. A later version adds a file of its own, and this one never changes.

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant TEXT NOT NULL,
    name TEXT, -- Null once it is deleted, while its rows are cleared away.
    kind TEXT NOT NULL,
    record TEXT NOT NULL, -- JSON: its plan, state and counts.
    touched INTEGER NOT NULL DEFAULT (unixepoch()),
    UNIQUE (tenant, kind, name)
) STRICT;

-- The frontier and the seen set.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    job INTEGER NOT NULL,
    key INTEGER NOT NULL,
    url TEXT NOT NULL,
    host INTEGER NOT NULL,
    source INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    rank REAL NOT NULL,
    is_listed INTEGER NOT NULL,
    state INTEGER NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    reason TEXT
) STRICT;
CREATE UNIQUE INDEX urls_by_key ON urls (job, key);
CREATE INDEX urls_queued ON urls (job, host, rank) WHERE state = 0;
CREATE INDEX urls_aside ON urls (job, state) WHERE state > 2;

-- Hashes of the content that a job has met.
CREATE TABLE contents (
    job INTEGER NOT NULL,
    hash INTEGER NOT NULL,
    PRIMARY KEY (job, hash)
) STRICT, WITHOUT ROWID;

CREATE TABLE pages (
    job INTEGER NOT NULL,
    number INTEGER NOT NULL,
    key INTEGER NOT NULL,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    depth INTEGER NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (job, number)
) STRICT;

-- What a tenant's crawls last found at an address.
CREATE TABLE memos (
    tenant TEXT NOT NULL,
    key INTEGER NOT NULL,
    is_delivered INTEGER NOT NULL,
    touched INTEGER NOT NULL DEFAULT (unixepoch()),
    memo TEXT NOT NULL, -- JSON
    PRIMARY KEY (tenant, key)
) STRICT;
CREATE INDEX memos_by_age ON memos (touched);

-- The texts that a tenant has read with since_last. The greatest id is the last.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    tenant TEXT NOT NULL,
    key BLOB NOT NULL,
    fingerprint TEXT NOT NULL,
    touched INTEGER NOT NULL DEFAULT (unixepoch()),
    text TEXT NOT NULL,
    UNIQUE (tenant, key, fingerprint)
) STRICT;
CREATE INDEX readings_by_age ON readings (touched);
