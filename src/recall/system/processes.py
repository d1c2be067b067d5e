"""Other processes: recall again, apart from the one that asks, or a fork."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def recall_command() -> list[str]:
    """How another program can start this recall, by an absolute path."""
    if binary := os.environ.get("RECALL_BINARY"):
        return [binary]
    if getattr(sys, "frozen", False):
        return [sys.executable]
    script = os.path.join(os.path.dirname(sys.executable), "recall")
    return [script] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "recall"]


def location_variables() -> dict[str, str]:
    """Those that decide where recall's files are. Cron and some agents would not set them."""
    names = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE")
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def users_environment() -> dict[str, str]:
    """Return the environment for another program, without the binary's own libraries."""
    environment = dict(os.environ)
    if getattr(sys, "frozen", False):
        environment.pop("LD_LIBRARY_PATH", None)
        if original := environment.pop("LD_LIBRARY_PATH_ORIG", None):
            environment["LD_LIBRARY_PATH"] = original
    return environment


def detach(arguments: list[str], environment: dict[str, str] | None = None) -> None:
    """The process holds none of this one's pipes, nor its terminal."""
    import subprocess

    program = (
        [sys.executable]
        if getattr(sys, "frozen", False)
        else [sys.executable, "-P", "-m", "recall"]
    )
    nothing = subprocess.DEVNULL
    child = subprocess.Popen(
        [*program, *arguments],
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        env=environment,
        start_new_session=True,
    )
    threading.Thread(target=child.wait, daemon=True).start()  # leave no zombie in a server


@contextmanager
def own_process_group() -> Iterator[int]:
    """Yield a new process group. All in it are killed when the block ends, or this process dies.

    Its leader waits for a pipe to close, which happens even if this process is killed.
    """
    import subprocess

    leader = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
    with subprocess.Popen(leader, stdin=subprocess.PIPE, env={}, process_group=0) as process:
        yield process.pid


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def forkable_cores() -> int:
    """0 beside other threads: a fork copies their locks, but not the threads that would release
    them.
    """
    try:
        threads = len(os.listdir("/proc/self/task"))  # a library's own too
    except OSError:
        threads = threading.active_count()
    return usable_cores() if threads == 1 else 0
