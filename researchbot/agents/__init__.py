"""One episode of extraction. The spider only wires this to Scrapy.

coordinator.py walks the plan, and harvest.py takes each page past the roles. They ask for work
with the requests of requests.py, which post.py delivers, and import no role. policy.py is the
task's state, which all share, and the trace of their decisions.

roles/        planner, navigator, extractor, verifier and memory, as Scrapy extensions
strategies/   choosing a plan, the steps that only some plans have, and the reward
navigation/   what links, forms and pagers look like, and which page comes next
memory/       what is stored: episodes, messages, pages and lessons
"""
