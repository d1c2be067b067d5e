"""Other processes: recall again, apart from the one that asks, or a fork."""

import os
import sys
import threading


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
