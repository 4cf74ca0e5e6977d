"""The index of the archive, cache/index.sqlite, and how it is kept in step with the files."""
