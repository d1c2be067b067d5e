"""What hooks keep between events: the lines that a session has been given."""

import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from recall.results import Quote
from recall.system import files

_KEPT = timedelta(days=7)
_POSTPONED = "postponed"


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

    def postpone_briefing(self) -> None:
        files.make_private_folder(_folder())
        self._file.write_text(f"{_POSTPONED}\n")

    def awaits_briefing(self) -> bool:
        with suppress(OSError):
            return self._file.read_text().split() == [_POSTPONED]
        return False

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
