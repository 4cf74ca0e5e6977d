"""Item pipelines: whatever must be stored before work counts as done."""
