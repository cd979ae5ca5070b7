"""Turns evidence into scores. Nothing here runs a notebook."""
