"""Which rows were held out and how they were scored: as an assignment declares, or as the run shows."""
