"""Builds the zip that Gradescope takes, and grades one submission there."""
