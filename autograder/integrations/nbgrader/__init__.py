"""Grades with an nbgrader course's own files. nbgrader itself is not needed."""
