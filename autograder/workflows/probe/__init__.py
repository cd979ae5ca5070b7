"""Runs a notebook again with its test rows changed, where the record cannot show that they were held out."""
