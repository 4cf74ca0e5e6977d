"""The task that a user writes."""
