"""Evidence, results and errors: plain data that every layer may name."""
