"""Pairs of submissions that are alike, as advice to staff. Nothing here is stored or touches a score."""
