format_version: 1
url: http://harbour.example/
configuration:
  scope: path
  max_pages: 10000
  max_depth: 10
  include: []
  exclude: []
  sitemap: true
  render: false
adopted: []
started_at: '2026-12-25T21:20:24.513964Z'
refresh: false
sitemaps_read: true
source_hash: fae338175b35daf0
status: paused
stop_reason: max_pages_per_run
updated_at: '2026-12-25T21:20:25.336868Z'
checkpoint: 31eaeb1636984907
visited_count: 2
discovered_count: 4
in_scope_count: 4
out_of_scope_count: 0
redirected_count: 0
skipped_count: 0
failed_count: 0
page_count: 2
registry_count: 2
frontier_overflow_count: 0
frontier:
- url: http://harbour.example/tides
  depth: 1
  found_on: http://harbour.example/
- url: http://harbour.example/old
  depth: 1
  found_on: http://harbour.example/
