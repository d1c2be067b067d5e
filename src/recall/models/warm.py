"""The client of the background process that keeps a model loaded. Any failure means: do it yourself."""

import json
import os
import socket
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from recall.system import files
from recall.system.files import file_lock
from recall.system.processes import detach
from recall.version import __version__

SERVE_COMMAND = "warm-model"
_GREETING_SECONDS = 2.5
_ANSWER_SECONDS = 20


def private_folder() -> Path | None:
    """The folder for sockets, unless someone else could reach into it."""
    folder = files.runtime_home()
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    return (
        folder if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o77 else None
    )


def address(role: str, model: str) -> Path | None:
    """One process serves one model for one release and one set of caches."""
    caches = [os.environ.get(name) for name in ("HF_HOME", "HF_HUB_CACHE")]
    revision = os.stat(model).st_mtime_ns if os.path.isabs(model) and os.path.isdir(model) else 0
    identity = repr((__version__, sys.prefix, role, model, revision, caches, files.cache_home())).encode()
    folder = private_folder()
    return folder and folder / f"{zlib.crc32(identity):08x}{zlib.crc32(identity[::-1]) >> 16:04x}.sock"


def ask(path: Path, request: dict[str, Any]) -> list[Any] | None:
    """The process's answer, or None if it is missing, broken or hung."""
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
            connection.settimeout(_GREETING_SECONDS)
            connection.connect(os.fspath(path))
            stream.readline()
            connection.settimeout(_ANSWER_SECONDS)
            connection.sendall(json.dumps(request).encode() + b"\n")
            answer = json.loads(stream.readline())["answer"]
            return answer if isinstance(answer, list) and len(answer) == len(request["texts"]) else None
    except TimeoutError:
        stop(path.with_suffix(".lock"))  # or every search would wait for it
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def start(role: str, model: str, keep_warm: float) -> None:
    """Start the process, holding none of this one's pipes, folder or terminal."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    with suppress(OSError):
        detach([SERVE_COMMAND, role, model, str(keep_warm)], environment)


def running() -> Iterator[tuple[Path, int, str]]:
    """The lock file, process id and model of each live process."""
    folder = private_folder() if files.runtime_home().is_dir() else None
    for lock in sorted(folder.glob("*.lock")) if folder else ():
        if holder := _holder(lock):
            yield lock, *holder


def _holder(lock: Path) -> tuple[int, str] | None:
    """A held lock proves that the process id in it is still that of our process."""
    with suppress(OSError, ValueError), file_lock(lock, timeout=0) as is_free:
        if not is_free:
            pid, model = json.loads(lock.read_bytes())
            return int(pid), str(model)
    return None


def stop(lock: Path) -> None:
    """Kill the process. It holds no state, and a hung one would ignore anything gentler."""
    import signal

    if holder := _holder(lock):
        with suppress(OSError):
            os.kill(holder[0], signal.SIGKILL)
            with file_lock(lock, timeout=2):
                lock.with_suffix(".sock").unlink(missing_ok=True)
