"""What leaves the gradebook: results, feedback, sheets and the files for an LMS."""
