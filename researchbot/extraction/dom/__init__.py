"""A page as extraction sees it: elements, texts and structured data."""
