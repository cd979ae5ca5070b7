"""Grades with an existing Otter autograder zip. Its tests run only in the sandbox."""
