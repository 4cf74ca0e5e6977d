"""Reading an archive's plain files the way a user's script would."""

import gzip
import json
from urllib.parse import urlsplit

import yaml


def state(archive):
    [path] = archive.crawls.glob("*/state.yaml")
    return yaml.safe_load(path.read_text())


def entries(archive):
    files = sorted(archive.crawls.glob("*/pages_*.json"))
    return [entry for path in files for entry in json.loads(path.read_text())]


def pages(archive):
    """Return the registry entries by path and query."""
    return {urlsplit(e["url"])._replace(scheme="", netloc="").geturl(): e for e in entries(archive)}


def content(archive, path):
    return (archive.root / pages(archive)[path]["path"] / "content.md").read_text()


def source(archive):
    [path] = archive.sources.glob("*.yaml")
    return yaml.safe_load(path.read_text())


def snapshot(folder, pattern="**/*"):
    """Return something that differs if a file was added, removed or written again."""
    files = (path for path in folder.glob(pattern) if path.is_file())
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


def everything(archive):
    """Return the bytes of every file, unpacked."""
    files = (path for path in archive.root.rglob("*") if path.is_file())
    unpack = {".gz": gzip.decompress}
    return b"".join(unpack.get(path.suffix, bytes)(path.read_bytes()) for path in files)
