"""Our Scrapy signals."""

agent_message = object()
"""A role, or the coordinator, sends a message. Receivers get `message`, a copy of it whose payload
is JSON data. They may also take `attachments`, which is empty: the payload is the whole message."""
