"""Failures that a user can act on. They are shown as one message, never as a traceback."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class ResearchbotError(Exception):
    """The job could not be done."""

    exit_code = 1


class UsageError(ResearchbotError):
    """An argument, a setting or a file that the user wrote is wrong."""

    exit_code = 2


def describe_os_error(error: OSError) -> str:
    """Return the cause and the file, such as "No space left on device: data/state.yaml"."""
    cause = error.strerror or str(error)
    return f"{cause}: {error.filename}" if error.filename else cause


def describe_invalid(error: "ValidationError", noun: str = "key") -> str:
    """Return what is wrong with each field, on one line."""
    faults = []
    for fault in error.errors()[:5]:
        name = ".".join(str(part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            faults.append(f"unknown {noun} {name!r}")
        elif fault["type"] == "missing":
            faults.append(f"the {noun} {name!r} is required")
        elif fault["type"] == "value_error":
            faults.append(f"{name}: {fault['ctx']['error']}".removeprefix(": "))
        else:
            message = f"{name}: {fault['msg'][0].lower()}{fault['msg'][1:]}".removeprefix(": ")
            faults.append(f"{message} (got {fault['input']!r:.60})")
    return "; ".join(faults)
