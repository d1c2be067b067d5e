"""What hooks keep between events: the lines that a session has been given, and their own
failures.
"""

import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from recall.results import Finding, Quote
from recall.system import files
from recall.system.escaping import printable
from recall.system.masking import redact
from recall.system.variables import as_written

_KEPT = timedelta(days=7)
_MAX_FAILURES = 50


def _folder() -> Path:
    return files.data_home() / "hooks"


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


class ShownLines:
    """Checksums only, so that nothing of a forgotten note stays here."""

    def __init__(self, session: str) -> None:
        self._file = _folder() / f"{_checksum(session)}{_checksum(session[::-1])}.given"

    def new_among(self, quotes: Iterable[Quote]) -> list[Quote]:
        given = set()
        with suppress(OSError):
            given = set(self._file.read_text().split())
        return [
            quote
            for quote in quotes
            if 2 * sum(size for line, size in _lines(quote) if line in given) < len(quote.text)
        ]

    def add(self, quotes: Iterable[Quote]) -> None:
        files.make_private_folder(_folder())
        with self._file.open("a") as file:
            file.write("".join(f"{line}\n" for quote in quotes for line, _ in _lines(quote)))

    def clear(self) -> None:
        self._file.unlink(missing_ok=True)
        for file in _folder().glob("*.given"):
            with suppress(OSError):
                if time.time() - file.stat().st_mtime > _KEPT.total_seconds():
                    file.unlink()


def _lines(quote: Quote) -> list[tuple[str, int]]:
    return [
        (_checksum(line.strip()), len(line) + 1) for line in quote.text.split("\n") if line.strip()
    ]


def failure_log() -> Path:
    return _folder() / "failures.log"


def log_failure(message: str) -> None:
    entry = f"{datetime.now():%Y-%m-%d %H:%M} {printable(redact(as_written(message)))[:400]}"
    with suppress(OSError):
        entries = [*recent_failures(), entry][-_MAX_FAILURES:]
        files.write_private_file(failure_log(), "".join(f"{each}\n" for each in entries).encode())


def recent_failures() -> list[str]:
    with suppress(OSError):
        entries = failure_log().read_text(encoding="utf-8", errors="replace").splitlines()
        return [entry for entry in entries if entry >= f"{datetime.now() - _KEPT:%Y-%m-%d}"]
    return []


def check_hooks() -> Iterator[Finding]:
    """Warn of the hooks that failed lately."""
    if failures := recent_failures():
        message = f"{len(failures)} failed in the last week, the latest at {failures[-1]}"
        remedy = f"Mend that cause. All are listed in {failure_log()}."
        yield Finding("hooks", "warning", message, remedy)
