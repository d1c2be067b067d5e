"""recall's own folders, atomic writes, and locks between processes."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def _base(variable: str, default: str) -> Path:
    value = os.environ.get(variable, "")
    return Path(value if os.path.isabs(value) else os.path.expanduser(default)) / "recall"


def config_home() -> Path:
    return _base("XDG_CONFIG_HOME", "~/.config")


def data_home() -> Path:
    return _base("XDG_DATA_HOME", "~/.local/share")


def cache_home() -> Path:
    return _base("XDG_CACHE_HOME", "~/.cache")


def runtime_home() -> Path:
    """A folder for sockets, whose paths may not pass about 100 bytes."""
    for variable in ("XDG_RUNTIME_DIR", "TMPDIR"):
        value = os.environ.get(variable, "")
        if os.path.isabs(value) and len(os.fsencode(value)) <= 68 and os.path.isdir(value):
            return Path(value) / f"recall-{os.getuid()}"
    return Path(f"/tmp/recall-{os.getuid()}")


def make_private_folder(folder: Path) -> None:
    """Create the folder and its missing parents for this user alone."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_private_file(path: Path, content: bytes, draft: Path | None = None) -> None:
    """Replace the file in one step, so that neither a reader nor a power cut finds half of it."""
    make_private_folder(path.parent)
    draft = draft or path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            if os.geteuid() == 0:  # as under sudo: the file stays its owner's
                with suppress(OSError):
                    old = path.stat()
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def file_lock(path: Path, timeout: float | None = None) -> Iterator[bool]:
    """Yield whether the lock was had within `timeout` seconds.

    None waits for as long as it takes.
    """
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield _acquire(descriptor, timeout)
    finally:
        os.close(descriptor)


def _acquire(descriptor: int, timeout: float | None) -> bool:
    if timeout is None:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        return True
    deadline = time.monotonic() + timeout
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.01)
        else:
            return True
