"""Our Scrapy signals."""

agent_message = object()
"""One role tells another something. Receivers get `message`, a Message, and `attachments`, the
objects that its payload describes. What the addressee returns is the result of the work."""
