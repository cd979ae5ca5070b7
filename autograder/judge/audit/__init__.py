"""Reports on the method of any notebook, with no assignment to say what its data and its split are."""
