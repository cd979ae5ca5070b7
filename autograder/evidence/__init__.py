"""Evidence: the plain data that a run leaves, and the only thing that the judge sees."""
