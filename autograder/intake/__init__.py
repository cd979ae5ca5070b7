"""From files as they arrive to one notebook for each student."""
