"""What episodes leave behind: agents/memory.sqlite."""
