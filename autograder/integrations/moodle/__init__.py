"""Moodle's download, grading worksheet and feedback files."""
