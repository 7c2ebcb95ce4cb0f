-- Version 2 adds what is known of sites. This file never changes either.

CREATE TABLE site_records (
    tenant TEXT NOT NULL,
    kind TEXT NOT NULL, -- survey, check, route or write
    site TEXT NOT NULL,
    name TEXT NOT NULL,
    touched INTEGER NOT NULL DEFAULT (unixepoch()),
    record TEXT NOT NULL, -- JSON
    PRIMARY KEY (tenant, kind, site, name)
) STRICT;
CREATE INDEX site_records_by_age ON site_records (touched);
