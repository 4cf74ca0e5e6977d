"""The only code that touches the data folder or Redis."""
