"""What cannot be derived from the notes: when each was first indexed and last recalled.

It has a database of its own, which outlives any index. Trouble with it never stops other work.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from recall.errors import DamagedIndexError, StoreError
from recall.store import database
from recall.store.database import Database, Format
from recall.system import files

_SCHEMA = """
CREATE TABLE usage (
    path BLOB PRIMARY KEY, digest BLOB NOT NULL, first_indexed TEXT NOT NULL,
    recalled TEXT, recalled_digest BLOB, gone TEXT
) WITHOUT ROWID;
CREATE INDEX usage_by_digest ON usage (digest);
CREATE INDEX usage_gone ON usage (gone) WHERE gone IS NOT NULL
"""
USAGE_FORMAT = Format(
    application_id=int.from_bytes(b"rclu", "big"), version=1, schema=_SCHEMA, migrations={}
)
_ADD_IF_UNSEEN = """
INSERT INTO usage SELECT ?1, ?2, ?3, NULL, NULL, NULL
WHERE NOT EXISTS (SELECT 1 FROM usage WHERE digest = ?2) ON CONFLICT DO NOTHING RETURNING path
"""
SOUND, MISSING, DAMAGED, FOREIGN = "sound", "missing", "damaged", "foreign"
_SAMPLE = 20
_KEPT_WHEN_GONE = timedelta(days=180)


class History(NamedTuple):
    first_indexed: str
    recalled: str | None
    recalled_digest: bytes | None  # the note's content at that time


class UsageStore:
    def __init__(self, index_path: Path) -> None:
        self.path = index_path.with_name(f"{index_path.name.removesuffix('.db')}.usage.db")
        self.aside = self.path.with_name(f"{self.path.name}.damaged")

    def state(self, is_thorough: bool) -> str:
        """Without `is_thorough`, only the file's header is looked at."""
        if not database.exists(self.path):
            return MISSING
        if not database.belongs_to(self.path, USAGE_FORMAT):
            return FOREIGN if self._is_foreign() else DAMAGED
        try:
            if is_thorough:
                with closing(
                    Database.open(self.path, USAGE_FORMAT, may_write=False, timeout_ms=200)
                ) as store:
                    wrong_days = (
                        "SELECT count(*) FROM usage WHERE date(first_indexed) IS NOT first_indexed"
                    )
                    if store.value("PRAGMA quick_check(1)") != "ok" or store.value(wrong_days):
                        return DAMAGED
        except StoreError as error:
            return DAMAGED if isinstance(error, DamagedIndexError) else SOUND
        return SOUND

    def _is_foreign(self) -> bool:
        """In recall's own folder, whatever is no database at all is a damaged record."""
        if database.belongs_to(self.path, USAGE_FORMAT):
            return False
        is_at_home = self.path.parent.parent == files.data_home().resolve()
        return not is_at_home or not self.path.is_file() or database.is_sqlite(self.path)

    def restart(self, notes: Sequence[tuple[str, bytes]], today: date) -> bool:
        with suppress(StoreError):
            if database.exists(self.path):
                database.set_aside(self.path, database.inode_of(self.path))
            self.record_indexed(notes, today)
        return self.state(is_thorough=False) == SOUND

    def adopt_from(self, others: Iterable[Path], today: date) -> None:
        """Take over, as notes that just went, those of each record whose files are all gone."""
        for other in others:
            with (
                suppress(StoreError),
                closing(
                    Database.open(other, USAGE_FORMAT, may_write=False, timeout_ms=50)
                ) as store,
            ):
                sample = store.column(
                    "SELECT path FROM usage WHERE gone IS NULL LIMIT ?", (_SAMPLE,)
                )
                if sample and not any(map(os.path.lexists, sample)):
                    rows = store.run(
                        "SELECT path, digest, first_indexed, recalled, recalled_digest FROM usage"
                    )
                    with self._writing() as own:
                        # As of yesterday, so that only the content, and no mere name, can claim
                        # one.
                        own.run_many(
                            "INSERT OR IGNORE INTO usage VALUES (?, ?, ?, ?, ?, ?)",
                            [(*row, str(today - timedelta(1))) for row in rows],
                        )

    def histories(self) -> dict[str, History]:
        with (
            suppress(StoreError),
            closing(
                Database.open(self.path, USAGE_FORMAT, may_write=False, timeout_ms=200)
            ) as store,
        ):
            rows = store.run(
                "SELECT path, first_indexed, recalled, recalled_digest FROM usage WHERE gone IS NULL"
            )
            return {os.fsdecode(path): History(*rest) for path, *rest in rows}
        return {}

    def record_recalls(self, notes: Sequence[tuple[str, bytes]], today: date) -> None:
        """`notes` are paths with their digests. A busy store is not waited for."""
        sql = """INSERT INTO usage VALUES (?1, ?2, ?3, ?3, ?2, NULL) ON CONFLICT DO UPDATE
                 SET recalled = max(coalesce(recalled, ''), ?3), recalled_digest = ?2
                 WHERE recalled IS NOT ?3 OR recalled_digest IS NOT ?2"""
        if not database.exists(self.path):
            return  # the next refresh has to see that it was lost
        with suppress(StoreError), self._writing(timeout_ms=100) as store:
            store.run_many(sql, [(os.fsencode(path), digest, str(today)) for path, digest in notes])

    def record_gone(self, paths: Sequence[str], today: date) -> None:
        with suppress(StoreError), self._writing() as store:
            store.run_many(
                "UPDATE usage SET gone = ? WHERE path = ?",
                [(str(today), os.fsencode(p)) for p in paths],
            )
            store.run("DELETE FROM usage WHERE gone < ?", (str(today - _KEPT_WHEN_GONE),))

    def erase(self, paths: Sequence[str]) -> None:
        """A note's name may say what it was about."""
        with (
            suppress(StoreError),
            closing(Database.open(self.path, USAGE_FORMAT, may_write=True)) as store,
        ):
            store.run_many(
                "DELETE FROM usage WHERE path = ?", [(os.fsencode(path),) for path in paths]
            )
            store.run("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def record_indexed(self, notes: Sequence[tuple[str, bytes]], today: date) -> None:
        """Start the clock of each new note.

        One that was moved or renamed takes its history along.
        """
        with suppress(StoreError), self._writing() as store:
            just_gone: dict[bytes, list[bytes]] = {}
            for path in store.column("SELECT path FROM usage WHERE gone = ?", (str(today),)):
                just_gone.setdefault(os.path.basename(path), []).append(path)
            digests = {os.fsencode(name): digest for name, digest in notes}
            # Most have a name and a content that were never seen, and so can have no history.
            unseen = [
                (path, digest, str(today))
                for path, digest in digests.items()
                if os.path.basename(path) not in just_gone
            ]
            for (path,) in store.run_many(_ADD_IF_UNSEEN, unseen):
                del digests[path]
            for path, digest in digests.items():
                rows = store.run("SELECT path, gone FROM usage WHERE path = ?", (path,))
                former = (
                    path
                    if rows and not rows[0][1]
                    else _former_path(store, path, digest, just_gone)
                )
                moved = "UPDATE OR REPLACE usage SET path = ?, digest = ?, gone = NULL WHERE path = ? RETURNING 1"
                if not (former and store.run(moved, (path, digest, former))):
                    store.run(
                        "INSERT OR REPLACE INTO usage VALUES (?, ?, ?, NULL, NULL, NULL)",
                        (path, digest, str(today)),
                    )

    @contextmanager
    def _writing(self, timeout_ms: int = 2000) -> Iterator[Database]:
        inode = database.inode_of(self.path)
        try:
            with (
                closing(
                    Database.open(self.path, USAGE_FORMAT, may_write=True, timeout_ms=timeout_ms)
                ) as store,
                store.writing(),
            ):
                yield store
        except DamagedIndexError:
            if not self._is_foreign():
                database.set_aside(self.path, inode)
            raise


def _former_path(
    store: Database, path: bytes, digest: bytes, just_gone: dict[bytes, list[bytes]]
) -> bytes | None:
    """Where a note was before: it has the same content, or the same name as the only such note that
    just went.
    """
    same = store.column(
        "SELECT path FROM usage WHERE digest = ? AND gone IS NOT NULL LIMIT 1", (digest,)
    )
    same = same or store.column("SELECT path FROM usage WHERE digest = ? LIMIT 3", (digest,))
    same_named = just_gone.get(os.path.basename(path), [])
    candidates = [*same, *(same_named if len(same_named) == 1 else ())]
    return next(
        (former for former in candidates if former == path or not os.path.lexists(former)), None
    )
