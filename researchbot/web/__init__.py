"""`researchbot serve`: the agents' API, and the dashboard that reads the archive."""
