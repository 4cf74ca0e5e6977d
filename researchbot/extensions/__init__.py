"""Scrapy extensions: progress, the run report and the agents."""
