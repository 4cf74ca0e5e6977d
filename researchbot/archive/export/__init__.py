"""Stored pages, written out for people and other programs."""
