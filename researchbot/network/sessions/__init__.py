"""Cookies and signing in. All of it lives in memory, for one run."""
