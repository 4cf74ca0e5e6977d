"""What a crawl may fetch, and in what order. No I/O."""
