"""How an episode thinks. The spider and the role extensions only wire this to Scrapy.

coordinator.py walks the planner's graph, and harvest.py takes each page past the roles: planner,
navigator, extractor, verifier and recall (the memory role). Each records why it acted in policy.py.
"""
