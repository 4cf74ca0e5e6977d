"""The three spiders: site, monitor and extract."""
