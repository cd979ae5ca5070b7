"""What is stored of an assignment: attempts, automatic scores and, apart from those, people's work."""
