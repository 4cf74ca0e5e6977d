"""Worker processes, which read pages on all cores so that a bad page fails alone."""

from researchbot.workers.pool import WorkerError, Workers

__all__ = ["WorkerError", "Workers"]
