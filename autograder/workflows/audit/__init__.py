"""Runs notebooks that belong to no assignment, and reports on their method."""
