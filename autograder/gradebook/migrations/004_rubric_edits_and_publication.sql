-- An item can be renamed or removed here, and is still known as the config's.
ALTER TABLE rubric ADD COLUMN configured_text TEXT;
ALTER TABLE rubric ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;
UPDATE rubric SET configured_text = text WHERE configured_points IS NOT NULL;

-- How the rubric changed under the mark. Saving the mark again clears it.
ALTER TABLE marks ADD COLUMN rubric_change TEXT NOT NULL DEFAULT '';

ALTER TABLE attempts ADD COLUMN given_back INTEGER NOT NULL DEFAULT 0;
-- Of the notebook in an uploaded zip. Empty where that is not known.
ALTER TABLE attempts ADD COLUMN notebook_sha256 TEXT NOT NULL DEFAULT '';

-- The student's marks, overrides and decisions, as JSON, at the time when an attempt stopped counting.
CREATE TABLE replaced_attempts (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    marking TEXT NOT NULL
);
CREATE INDEX replaced_by_attempt ON replaced_attempts (attempt);

-- Nothing recorded who read what is published, so all who could have are taken to have.
ALTER TABLE students ADD COLUMN saw_feedback INTEGER NOT NULL DEFAULT 0;
UPDATE students SET saw_feedback = 1
WHERE (SELECT value FROM settings WHERE name = 'published') = 'true' AND id IN (
    SELECT student FROM attempts WHERE status = 'graded'
        AND id <= (SELECT CAST(value AS INTEGER) FROM settings WHERE name = 'web_published_through')
);

-- Feedback files now list the rubric.
UPDATE students SET changes = changes + 1 WHERE id IN (SELECT student FROM marks WHERE items != '[]');
