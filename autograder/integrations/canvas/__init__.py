"""Canvas's bulk download, gradebook sheet and re-uploaded feedback."""
