"""What pages said and when: evidence, the records of it, search and exports."""
