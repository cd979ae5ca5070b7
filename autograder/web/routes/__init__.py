"""One module a page. `web.gate` has admitted the visitor before any of them runs."""
