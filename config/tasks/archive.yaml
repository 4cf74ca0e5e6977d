# Reads a stored crawl, with no network. `source` is its start URL.
source: https://news.example/
fields: title, author, date
