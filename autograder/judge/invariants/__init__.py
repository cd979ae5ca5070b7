"""The rules of method, a module each. `check(run)` gives its findings, and never accuses on a guess."""
