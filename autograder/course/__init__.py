"""What the instructor declares: the config, the data and the checks."""
