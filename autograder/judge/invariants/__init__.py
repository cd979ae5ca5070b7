"""The rules of method. Each module's `check(case)` gives its findings, and never accuses on a guess."""
