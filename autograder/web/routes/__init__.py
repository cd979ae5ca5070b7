"""One module a page. `web.middleware` has admitted the user before any of them runs."""
