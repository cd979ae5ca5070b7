"""What a student runs in the released folder."""
