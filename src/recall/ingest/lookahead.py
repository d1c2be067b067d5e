"""Looks for changed notes on another core while a search is still importing its code, which takes about as long."""

import os
from collections.abc import Callable
from contextlib import suppress

from recall.config import Config
from recall.ingest.sync import fingerprint_of
from recall.plumbing.processes import cores_to_fork_onto
from recall.sources.discover import Listing

_WORTH_IT_FROM = 5_000_000  # bytes of index; a smaller corpus is listed in less time than a fork takes

Fingerprint = Callable[[], str | None]


def start(config: Config) -> Fingerprint | None:
    """What waits for the listing's fingerprint. That gives None if the child failed."""
    try:
        if os.path.getsize(config.index_path) < _WORTH_IT_FROM or cores_to_fork_onto() < 2:
            return None
        reading, writing = os.pipe()
        child = os.fork()
    except OSError:
        return None
    if not child:
        try:
            os.write(writing, fingerprint_of(Listing(config), config).encode())
        finally:
            os._exit(0)
    os.close(writing)

    def wait() -> str | None:
        with open(reading, "rb") as pipe:
            fingerprint = pipe.read().decode()
        with suppress(ChildProcessError):
            os.waitpid(child, 0)
        return fingerprint or None

    return wait
