"""Finds the code and prose that two submissions share, and that few others have."""
