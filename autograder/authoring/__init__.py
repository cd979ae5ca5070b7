"""Turns a solution into what students get."""
