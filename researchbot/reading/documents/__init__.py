"""Readers for documents other than HTML."""
