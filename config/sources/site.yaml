# A whole site. `researchbot run` crawls it, refreshes it each week, and files one issue that
# lists the pages added, changed and removed.
url: https://example.org/manual/
name: Harbour manual
source_type: reference
update_frequency: weekly
crawlable: true
scope: path
max_pages: 2000
exclude: ["*/drafts/*"]
