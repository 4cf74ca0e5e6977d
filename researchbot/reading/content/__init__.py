"""Which parts of an HTML page are its main content."""
