"""Reads a note's file, safely and only for reading."""

import os
import stat
from hashlib import blake2b

from recall import formats, limits
from recall.errors import UnusableFileError
from recall.system import masking


def read_bytes(path: str) -> tuple[bytes, os.stat_result]:
    """The content, and the file's status from before it was read: a write meanwhile shows as a
    change next time.
    """
    # O_NONBLOCK: a file swapped for a FIFO since it was listed must not hang the run.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise UnusableFileError(
                "is not a regular file; skipped. Rename it or add it to `exclude`."
            )
        if status.st_size > limits.FILE_BYTES:
            raise UnusableFileError(
                f"is larger than the limit of {limits.FILE_BYTES >> 20} MB; skipped. Split it or add it to `exclude`."
            )
        return file.readall(), status


def content_digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


def to_text(path: str, data: bytes, redact: bool) -> str:
    """Convert a file's bytes to markdown, and mask its credentials if `redact` is on."""
    text = formats.to_markdown(path, data)
    return masking.redact(text) if redact else text
