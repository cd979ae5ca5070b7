-- A version 1 gradebook has these three tables only if it was ever served.

-- Secrets are stored as SHA-256 digests. Each is 256 random bits, so a slow hash would add nothing.
CREATE TABLE IF NOT EXISTS web_links (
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

CREATE TABLE IF NOT EXISTS web_sessions (
    digest TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    person TEXT NOT NULL,
    ends_at REAL NOT NULL,
    FOREIGN KEY (role, person) REFERENCES web_links
);

CREATE TABLE IF NOT EXISTS web_comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (task, text)
);

-- Cookies ignore ports, so each gradebook's have a name of their own.
INSERT OR IGNORE INTO settings VALUES ('web_id', json_quote(lower(hex(randomblob(4)))));
DELETE FROM settings WHERE name = 'web_format';

-- For each code cell, a digest of the code up to its end. Empty where that is not known.
ALTER TABLE attempts ADD COLUMN code_digests TEXT NOT NULL DEFAULT '{}';

-- A decision describes the finding that the person read, so a rule can have several in one task.
ALTER TABLE decisions RENAME TO old_decisions;
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students,
    rule TEXT NOT NULL,
    task TEXT,
    cell INTEGER,
    message TEXT NOT NULL,
    code_digest TEXT NOT NULL DEFAULT '',
    upheld INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    why TEXT NOT NULL
);
CREATE INDEX decisions_by_student ON decisions (student);

-- `finding` was RULE or RULE:TASK, and the cell is in the result that was decided on.
INSERT INTO decisions (student, rule, task, cell, message, upheld, sha256, who, at, why)
SELECT student, rule, task,
    (SELECT json_extract(value, '$.cell')
     FROM attempts JOIN results ON attempt = attempts.id, json_each(result, '$.invariants')
     WHERE attempts.student = old.student AND attempts.sha256 = old.sha256
        AND json_extract(value, '$.id') = old.rule AND json_extract(value, '$.message') = old.message),
    message, upheld, sha256, who, at, why
FROM (
    SELECT *, substr(finding, 1, instr(finding || ':', ':') - 1) AS rule,
        nullif(substr(finding, instr(finding || ':', ':') + 1), '') AS task
    FROM old_decisions
) AS old ORDER BY at;
DROP TABLE old_decisions;
