-- Secrets are stored as SHA-256 digests. Each is 256 random bits, so a slow hash would add nothing.
CREATE TABLE web_links (
    role TEXT NOT NULL,
    -- A student's id, or a staff member's name.
    person TEXT NOT NULL,
    -- NULL once revoked.
    digest TEXT UNIQUE,
    made_at TEXT NOT NULL,
    opened_at TEXT,
    hide_names INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (role, person)
);

CREATE TABLE web_sessions (
    digest TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    person TEXT NOT NULL,
    ends_at REAL NOT NULL,
    FOREIGN KEY (role, person) REFERENCES web_links
);

CREATE TABLE web_comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (task, text)
);
