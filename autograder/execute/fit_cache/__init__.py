"""Hands a student's kernel the fits that the solution's run has already made."""
