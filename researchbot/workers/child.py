"""A worker process: it calls the functions that it is sent until its parent goes."""

import ctypes
import pickle
import signal
import socket
import sys
from importlib import import_module

_PR_SET_PDEATHSIG = 1


def serve(descriptor: int) -> None:
    if sys.platform == "linux":
        # A closed socket ends an idle worker. This ends a busy one.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    import_module("researchbot.crawl.keeping")  # Loaded while the first page is on its way.

    stream = socket.socket(fileno=descriptor).makefile("rwb")
    try:
        while True:
            function, arguments, seconds = pickle.load(stream)
            # With no handler, the alarm ends the process even from inside a C library.
            signal.setitimer(signal.ITIMER_REAL, seconds)
            try:
                reply = pickle.dumps((function(*arguments), None))
            except Exception as error:
                reply = pickle.dumps((None, error))
            signal.setitimer(signal.ITIMER_REAL, 0)
            stream.write(len(reply).to_bytes(8) + reply)
            stream.flush()
    except (EOFError, ConnectionError, pickle.UnpicklingError):
        return
