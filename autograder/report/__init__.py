"""Self-contained HTML reports, and the parts of them that the web pages share."""
