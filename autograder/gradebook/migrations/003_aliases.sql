ALTER TABLE handles RENAME TO aliases;
DROP INDEX handles_by_student;
DROP INDEX handles_by_value;
CREATE INDEX aliases_by_student ON aliases (student);
CREATE INDEX aliases_by_value ON aliases (value);
