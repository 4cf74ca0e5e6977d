"""Crawling a site: what may be fetched, the frontier, and resuming or refreshing it."""
