"""Takes submissions through the sandbox and the judge, and into the gradebook."""
