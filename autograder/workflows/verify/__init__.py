"""Shows that an assignment grades well, by grading right and wrong answers to it."""
