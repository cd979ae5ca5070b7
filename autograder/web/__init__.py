"""`autograder serve`: the gradebook in a browser, for staff and for students."""
