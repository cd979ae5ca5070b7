"""What nbgrader and Otter assignments share: their tests run inside the student's kernel."""
