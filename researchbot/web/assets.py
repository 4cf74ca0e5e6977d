"""The front end's files, which ship in the package."""

from functools import cache
from importlib.resources import files

from starlette.exceptions import HTTPException
from starlette.responses import Response

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@cache
def _contents() -> dict[str, bytes]:
    folder = files("researchbot.web") / "static"
    return {
        file.name: file.read_bytes() for file in folder.iterdir() if _suffix(file.name) in _TYPES
    }


def _suffix(name: str) -> str:
    return name.rpartition(".")[2]


def asset(name: str, status: int = 200) -> Response:
    """A name is looked up among the files, and never becomes a path."""
    if name not in _contents():
        raise HTTPException(404, "there is no such file")
    return Response(_contents()[name], status, media_type=_TYPES[_suffix(name)])
