"""Choosing a plan, the steps that only some plans have, and what a plan earned."""
