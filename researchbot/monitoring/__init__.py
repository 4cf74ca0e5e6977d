"""The monitor's work, below the spider and the commands that share it."""
