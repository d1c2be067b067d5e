"""An open index, with its settings, totals and locks."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import apsw

from recall.errors import StoreError
from recall.store.database import Database, from_json, lock_path, translating_errors
from recall.system.files import file_lock
from recall.text.languages import ENGLISH, stemming_language

KEYWORD_LOCK, EMBED_LOCK = "keywords", "vectors"


class Totals(NamedTuple):
    notes: int
    passages: int
    length: int  # in terms
    languages: dict[str, int]  # passages in each, the commonest first


class LastSync(NamedTuple):
    """What the last complete keyword ingest found."""

    fingerprint: str | None  # of the files' listing; None if they must be looked at again
    notes: int
    missing: list[str]  # sources
    pruned: list[str]
    redact: bool | None


def moment(date: str, time: str | None = None) -> int:
    return int(date.replace("-", "") + (time or "00:00:00").replace(":", ""))


class Index(Database):
    _has_extension = False

    def meta(self, key: str) -> Any:
        return from_json(self.value("SELECT value FROM meta WHERE key = ?", (key,)) or "null")

    def set_meta(self, key: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def last_sync(self) -> LastSync | None:
        stored = self.meta("synced")
        if stored is None:
            return None
        return LastSync(*(stored.get(name) for name in LastSync._fields))

    def set_last_sync(self, last: LastSync | None) -> None:
        self.set_meta("synced", last._asdict() if last else None)

    def mark_out_of_sync(self) -> None:
        """Record that the index no longer matches the last listing."""
        last = self.last_sync()
        if last:
            self.set_last_sync(last._replace(fingerprint=None))

    def totals(self) -> Totals:
        rows = self.run(
            "SELECT language, passages, length FROM totals WHERE passages > 0 ORDER BY 2 DESC, 1"
        )
        notes = self.value("SELECT count(*) FROM notes")
        return Totals(
            notes,
            sum(row[1] for row in rows),
            sum(row[2] for row in rows),
            {row[0]: row[1] for row in rows},
        )

    def stemmers(self) -> list[str]:
        """A short query has no language to detect, so it is stemmed in every language that the
        notes are.
        """
        languages = self.column(
            "SELECT language FROM totals WHERE passages > 0 ORDER BY passages DESC, language"
        )
        return list(dict.fromkeys(map(stemming_language, languages))) or [ENGLISH]

    def generation(self) -> int:
        """Changes whenever another connection commits."""
        return int(self.value("PRAGMA data_version"))

    def map_into_memory(self) -> None:
        """Halves the time of a scan.

        Writers go without, since mapped pages count as their memory.
        """
        self.run("PRAGMA mmap_size = 4000000000")

    @contextmanager
    def lock(self, purpose: str, timeout: float | None = None) -> Iterator[bool]:
        """One process at a time writes keywords, and one embeds. Neither holds up the other."""
        with ExitStack() as stack:
            with translating_errors(self.path):
                is_held = not self.path or stack.enter_context(
                    file_lock(lock_path(self.path, purpose), timeout)
                )
            yield is_held

    def load_vector_extension(self) -> None:
        if self._has_extension:
            return
        # Importing sqlite_vec would import numpy, so only its folder is looked up.
        folders = [
            folder
            for base in sys.path
            if base and os.path.isdir(folder := os.path.join(base, "sqlite_vec"))
        ]
        try:
            self.connection.enable_load_extension(True)
            self.connection.load_extension(os.path.join(folders[0], "vec0"))
        except (apsw.Error, IndexError) as error:
            raise ExtensionError(
                f"the sqlite-vec extension cannot be loaded ({error}). Reinstall recall"
            ) from error
        finally:
            self.connection.enable_load_extension(False)
        self._has_extension = True


class ExtensionError(StoreError):
    """Vectors cannot be compared. Keywords still work."""
