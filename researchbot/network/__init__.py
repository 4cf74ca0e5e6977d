"""Getting bytes from the web: politely, to checked addresses, with failures in plain words."""
