"""The sections of the page. Each function takes the `Study` and returns a `PageSection`."""
