"""What links, forms and pagers look like, and which page comes next."""
