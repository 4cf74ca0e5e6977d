"""A research archive of the web."""

__version__ = "0.1.0"
