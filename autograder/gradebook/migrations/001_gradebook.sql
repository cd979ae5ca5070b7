CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE students (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL DEFAULT '',
    email TEXT NOT NULL DEFAULT '',
    on_roster INTEGER NOT NULL DEFAULT 0,
    folder TEXT,
    folder_key TEXT UNIQUE,
    counted INTEGER REFERENCES attempts,
    extended_to TEXT,
    lateness_waived INTEGER NOT NULL DEFAULT 0,
    -- The student's files are out of date while `written` lags behind `changes`.
    changes INTEGER NOT NULL DEFAULT 0,
    written INTEGER NOT NULL DEFAULT 0
);

-- What other systems call a student: an LMS id, an address, a name, a file's stem.
CREATE TABLE handles (
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students,
    PRIMARY KEY (kind, value, student)
);
CREATE INDEX handles_by_student ON handles (student);
CREATE INDEX handles_by_value ON handles (value);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students,
    number INTEGER NOT NULL,
    origin TEXT NOT NULL,
    filename TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    size INTEGER NOT NULL,
    received_at TEXT NOT NULL,
    submitted_at TEXT,
    late INTEGER,
    note TEXT NOT NULL,
    refusal TEXT NOT NULL,
    accepted INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'pending',
    evidence TEXT,
    run_key TEXT NOT NULL DEFAULT '',
    score_key TEXT NOT NULL DEFAULT '',
    UNIQUE (student, number)
);

CREATE TABLE results (attempt INTEGER PRIMARY KEY REFERENCES attempts, result TEXT NOT NULL);

CREATE TABLE rubric (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    position INTEGER NOT NULL,
    text TEXT NOT NULL,
    points REAL NOT NULL,
    -- NULL for an item that the config does not hold.
    configured_points REAL
);

CREATE TABLE marks (
    student TEXT NOT NULL REFERENCES students,
    task TEXT NOT NULL,
    revision INTEGER NOT NULL,
    items TEXT NOT NULL,
    adjustment REAL,
    comment TEXT NOT NULL,
    answer_key TEXT NOT NULL,
    out_of REAL NOT NULL,
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    why TEXT NOT NULL,
    PRIMARY KEY (student, task)
);

CREATE TABLE overrides (
    student TEXT NOT NULL REFERENCES students,
    task TEXT NOT NULL,
    score REAL NOT NULL,
    out_of REAL NOT NULL,
    sha256 TEXT NOT NULL,
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    why TEXT NOT NULL,
    PRIMARY KEY (student, task)
);

CREATE TABLE decisions (
    student TEXT NOT NULL REFERENCES students,
    finding TEXT NOT NULL,
    upheld INTEGER NOT NULL,
    message TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    why TEXT NOT NULL,
    PRIMARY KEY (student, finding)
);

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    student TEXT,
    what TEXT NOT NULL,
    why TEXT NOT NULL
);
CREATE INDEX history_by_student ON history (student);
