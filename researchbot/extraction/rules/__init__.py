"""Rules that find a known field again on a site's other pages."""
