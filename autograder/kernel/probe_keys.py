"""The names of the probe's reports in a snapshot, which no variable can have."""

RANDOM_STATE, VARIABLES = "probe:random", "probe:variables"
