"""The code that runs beside the student's, inside the sandbox."""
