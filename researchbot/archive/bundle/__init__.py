"""A page's versions in one ZIP file, for a reader who has only a browser and `sha256sum`."""

from researchbot.archive.bundle.packing import write_bundle

__all__ = ["write_bundle"]
