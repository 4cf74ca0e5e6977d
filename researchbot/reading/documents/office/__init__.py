"""Text documents and slides, which are rewritten as HTML, and the ZIP that they come in."""
