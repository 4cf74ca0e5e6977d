"""Downloader middlewares. Every request of every spider passes them, on each redirect hop."""
