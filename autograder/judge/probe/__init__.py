"""Reads from a run what the probe watches. Nothing here runs a notebook."""
