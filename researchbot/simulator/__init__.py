"""Seeded sites with known answers, on which the real spider is scored."""
