"""The coach: notes on method under the cells of a live notebook, from the judge's own rules."""
