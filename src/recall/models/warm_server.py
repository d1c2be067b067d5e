"""The background process: it turns texts into vectors or scores, and knows nothing of any index."""

import json
import os
import socket
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from recall.errors import ModelError
from recall.models import warm
from recall.reporting import Progress
from recall.system.files import file_lock

_LONGEST_REQUEST = 16 * 1024 * 1024


def serve(kind: str, model: str, keep_warm: float) -> None:
    os.closerange(3, 4096)  # pipes that the caller's own caller left inheritable
    os.chdir("/")
    path = warm.address(kind, model)
    if not path:
        return
    with file_lock(path.with_suffix(".lock"), timeout=0.2) as is_only_one:
        if is_only_one:
            path.with_suffix(".lock").write_text(json.dumps([os.getpid(), model]))
            try:
                _Server(kind, model, keep_warm).listen(path)
            finally:
                path.unlink(missing_ok=True)


def fetch(kind: str, model: str) -> None:
    """Download and convert a model, unless another process is at it."""
    path = warm.address(kind, model)
    if path:
        with file_lock(path.with_suffix(".fetch"), timeout=0) as is_only_one, suppress(ModelError):
            if is_only_one:
                warm.load_in_process(kind, model, None, Progress())


class _Server:
    def __init__(self, kind: str, model: str, keep_warm: float) -> None:
        self.kind, self.model = kind, model
        self.deadline = time.monotonic() + keep_warm

    def listen(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener:
            # Listening comes before loading, so that the next search waits here rather than load a
            # copy.
            listener.bind(os.fspath(path))
            listener.listen(64)
            listener.settimeout(0.25)
            loaded = ThreadPoolExecutor(1).submit(
                warm.load_in_process, self.kind, self.model, 0, Progress()
            )
            while path.exists() and self.is_wanted(loaded):
                with suppress(TimeoutError):
                    threading.Thread(
                        target=self.answer, args=(listener.accept()[0], loaded)
                    ).start()

    def is_wanted(self, loaded: Future[Any]) -> bool:
        if not loaded.done():
            return True
        return time.monotonic() < self.deadline and not loaded.exception()

    def answer(self, connection: socket.socket, loaded: Future[Any]) -> None:
        with (
            suppress(OSError, ValueError, KeyError, TypeError, AttributeError, ModelError),
            connection,
            connection.makefile("rb") as stream,
        ):
            connection.settimeout(10)
            connection.sendall(b"ready\n")
            request = json.loads(stream.readline(_LONGEST_REQUEST))
            self.deadline = time.monotonic() + float(request["keep_warm"])
            answer = getattr(loaded.result(), request["method"])(*request["arguments"])
            connection.sendall(json.dumps({"answer": answer}).encode() + b"\n")
