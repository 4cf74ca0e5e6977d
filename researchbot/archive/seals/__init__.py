"""A hash chain over the evidence and its dates, and RFC 3161 signatures on its links."""
