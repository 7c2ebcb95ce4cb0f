-- Version 3 adds what extensions store. This file never changes either.

CREATE TABLE extension_items (
    extension TEXT NOT NULL,
    area TEXT NOT NULL, -- local, sync or session, or state for its rules and registered scripts
    key TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    value TEXT NOT NULL, -- JSON
    PRIMARY KEY (extension, area, key)
) STRICT;
