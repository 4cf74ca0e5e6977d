"""scrapyd-deploy builds its egg with this file. The configuration is in pyproject.toml."""

from setuptools import setup

setup()
