"""Errors as answers. Each is {"detail": "what is wrong"}."""

from typing import Any, cast

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError

from researchbot.agents.memory.episodes import NotWaitingError, UnknownEpisodeError
from researchbot.archive.history import NotStoredError
from researchbot.errors import ResearchbotError, UsageError, describe_invalid, describe_os_error

_STATUSES = {UnknownEpisodeError: 404, NotStoredError: 404, NotWaitingError: 409, UsageError: 422}


class Problem(BaseModel):
    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused; `detail` says why."}
}


def add_handlers(app: FastAPI) -> None:
    @app.exception_handler(ResearchbotError)
    def ours(_: Request, error: ResearchbotError) -> JSONResponse:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 500)
        return JSONResponse({"detail": str(error)}, status)

    @app.exception_handler(OSError)
    def system(_: Request, error: OSError) -> JSONResponse:
        return JSONResponse({"detail": describe_os_error(error)}, 500)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = [fault | {"loc": fault["loc"][1:] or fault["loc"]} for fault in error.errors()]
        named = cast(ValidationError, RequestValidationError(faults))
        return JSONResponse({"detail": describe_invalid(named)}, 422)
