ALTER TABLE students ADD COLUMN section TEXT NOT NULL DEFAULT '';
ALTER TABLE students ADD COLUMN excused INTEGER NOT NULL DEFAULT 0;
-- The most that they may spend here: what the term's earlier assignments have left them.
ALTER TABLE students ADD COLUMN slip_days INTEGER NOT NULL DEFAULT 0;

ALTER TABLE students ADD COLUMN group_name TEXT NOT NULL DEFAULT '';
ALTER TABLE students ADD COLUMN group_key TEXT;
-- The row is no person: it stands for work that was handed in under a group's name.
ALTER TABLE students ADD COLUMN is_group INTEGER NOT NULL DEFAULT 0;
-- The member whose attempts, marks and decisions count in place of the student's own.
ALTER TABLE students ADD COLUMN shares_with TEXT REFERENCES students;
-- The id of the latest attempt at the time when that began.
ALTER TABLE students ADD COLUMN shares_since INTEGER NOT NULL DEFAULT 0;
CREATE INDEX students_by_group ON students (group_key);
CREATE INDEX students_by_sharing ON students (shares_with);

ALTER TABLE attempts ADD COLUMN handed_in_by TEXT NOT NULL DEFAULT '';
UPDATE attempts SET handed_in_by = student;
-- Someone who leaves a group takes a copy of its work, which is published if the original is.
ALTER TABLE attempts ADD COLUMN copy_of INTEGER REFERENCES attempts;
-- When a regrade last changed its score or its findings.
ALTER TABLE attempts ADD COLUMN rescored_at TEXT;

ALTER TABLE web_links ADD COLUMN instructor INTEGER NOT NULL DEFAULT 1;
-- The section that a member of staff has chosen to see.
ALTER TABLE web_links ADD COLUMN section TEXT NOT NULL DEFAULT '';

-- Each time that the scores were published since they were last withdrawn, with the latest attempt then.
CREATE TABLE publications (id INTEGER PRIMARY KEY, at TEXT NOT NULL, through INTEGER NOT NULL);
INSERT INTO publications (at, through)
SELECT
    coalesce(
        (SELECT max(at) FROM history WHERE what LIKE 'Published %'), strftime('%Y-%m-%dT%H:%M:%S+00:00')
    ),
    coalesce(
        (SELECT CAST(value AS INTEGER) FROM settings WHERE name = 'web_published_through'),
        (SELECT max(id) FROM attempts),
        0
    )
FROM settings WHERE name = 'published' AND value = 'true';
DELETE FROM settings WHERE name IN ('published', 'web_published_through');

CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students,
    subject TEXT NOT NULL,
    label TEXT NOT NULL,
    open INTEGER NOT NULL,
    UNIQUE (student, subject)
);

CREATE TABLE request_messages (
    id INTEGER PRIMARY KEY,
    request INTEGER NOT NULL REFERENCES requests,
    who TEXT NOT NULL,
    by_staff INTEGER NOT NULL,
    at TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX messages_by_request ON request_messages (request);

-- A term's own file has this same schema, with its people in `students`. Only it uses what follows.

-- They are in the class of one of the term's assignments.
ALTER TABLE students ADD COLUMN takes_part INTEGER NOT NULL DEFAULT 0;

-- Which person each student of each gradebook is.
CREATE TABLE enrolments (
    book TEXT NOT NULL,
    student TEXT NOT NULL,
    person TEXT NOT NULL REFERENCES students,
    -- Staff said so, and no roster changes it.
    by_staff INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (book, student),
    UNIQUE (book, person)
);
