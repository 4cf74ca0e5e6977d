"""Sums of money: how they are written, where a page has them, and what each one is for."""
