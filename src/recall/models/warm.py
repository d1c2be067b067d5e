"""Runs a local model in the background process that keeps it loaded, or else in this one."""

import json
import os
import socket
import stat
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from recall.errors import ModelError
from recall.models.protocols import AnswerSpan, LoadOptions
from recall.reporting import Progress
from recall.system import files
from recall.system.files import file_lock
from recall.system.processes import detach
from recall.version import __version__

SERVE_COMMAND = "warm-model"
_GREETING_SECONDS = 2.5
_ANSWER_SECONDS = 20


def load(kind: str, name: str, options: LoadOptions) -> "LocalModel":
    return LocalModel(kind, name, options)


class LocalModel:
    """An embedder, reranker or reader. It is loaded here only if the background process fails."""

    def __init__(self, kind: str, name: str, options: LoadOptions) -> None:
        self._kind = kind
        self._name = name
        self._options = options

    def embed(self, texts: Sequence[str], as_query: bool) -> list[list[float]]:
        return self._call("embed", texts, as_query)

    def count_tokens(self, words: Sequence[str]) -> list[int]:
        return self._call("count_tokens", words)

    def score(self, texts: Sequence[str], query: str) -> list[float]:
        return self._call("score", texts, query)

    def read(self, passages: Sequence[tuple[str, str]], question: str) -> list[AnswerSpan]:
        return [AnswerSpan(*span) for span in self._call("read", passages, question)]

    def _call(self, method: str, *arguments: Any) -> list[Any]:
        max_download, keep_warm, progress, in_process = self._options
        key = (self._kind, self._name)
        if key not in in_process:
            path = address(*key) if keep_warm else None
            answer = ask(path, method, arguments, keep_warm) if path else None
            if answer is not None:
                return answer
            in_process[key] = load_in_process(*key, max_download, progress)
            if keep_warm:  # now that its files are on disk and known to work
                start(*key, keep_warm)
        return list(getattr(in_process[key], method)(*arguments))


def load_in_process(kind: str, name: str, max_download: int | None, progress: Progress) -> Any:
    """Load a local model, which imports onnxruntime."""
    try:
        from recall.models import local, reader
    except ImportError as error:
        reason = "it has no build for this system or this Python"
        raise ModelError(f"{error.name} is not installed, as {reason}") from error
    classes = {
        "embedder": local.LocalEmbedder,
        "reranker": local.LocalReranker,
        "reader": reader.LocalReader,
    }
    return classes[kind](name, max_download, progress)


def private_folder() -> Path | None:
    """The folder for sockets, unless someone else could reach into it."""
    folder = files.runtime_home()
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    return (
        folder
        if stat.S_ISDIR(status.st_mode)
        and status.st_uid == os.getuid()
        and not status.st_mode & 0o77
        else None
    )


def address(kind: str, model: str) -> Path | None:
    """One process serves one model for one release and one set of caches."""
    caches = [os.environ.get(name) for name in ("HF_HOME", "HF_HUB_CACHE")]
    revision = os.stat(model).st_mtime_ns if os.path.isabs(model) and os.path.isdir(model) else 0
    identity = repr(
        (__version__, sys.prefix, kind, model, revision, caches, files.cache_home())
    ).encode()
    folder = private_folder()
    return (
        folder and folder / f"{zlib.crc32(identity):08x}{zlib.crc32(identity[::-1]) >> 16:04x}.sock"
    )


def ask(path: Path, method: str, arguments: Sequence[Any], keep_warm: float) -> list[Any] | None:
    """Call a method of the process's model. Returns None if it is missing, broken or hung."""
    request = {"method": method, "arguments": arguments, "keep_warm": keep_warm}
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
            connection.settimeout(_GREETING_SECONDS)
            connection.connect(os.fspath(path))
            stream.readline()
            connection.settimeout(_ANSWER_SECONDS)
            connection.sendall(json.dumps(request).encode() + b"\n")
            answer = json.loads(stream.readline())["answer"]
    except TimeoutError:
        stop(path.with_suffix(".lock"))  # or every search would wait for it
        return None
    except (OSError, ValueError, KeyError, TypeError):
        return None
    is_whole = isinstance(answer, list) and len(answer) == len(arguments[0])
    return answer if is_whole else None


def start(kind: str, model: str, keep_warm: float) -> None:
    """Start the process, holding none of this one's pipes, folder or terminal."""
    environment = {
        name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")
    }
    with suppress(OSError):
        detach([SERVE_COMMAND, kind, model, str(keep_warm)], environment)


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
