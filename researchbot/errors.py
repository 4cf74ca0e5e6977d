"""Failures that a user can act on. They are shown as one message, never as a traceback."""


class ResearchbotError(Exception):
    """The job could not be done."""

    exit_code = 1


class UsageError(ResearchbotError):
    """An argument, a setting or a file that the user wrote is wrong."""

    exit_code = 2
