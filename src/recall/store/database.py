"""One SQLite file of ours: creating, recognising, migrating and querying it."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import apsw

from recall.errors import DamagedIndexError, StoreError, UnwritableIndexError
from recall.system import files
from recall.system.files import file_lock

Row = tuple[Any, ...]
AMONG = "IN (SELECT value FROM json_each(?))"  # takes an id_list
_SIDE_FILES = ("-wal", "-shm", "-journal")
_DAMAGE = (
    apsw.CorruptError,
    apsw.NotADBError,
    apsw.FormatError,
    apsw.ConstraintError,
    UnicodeDecodeError,
)
_NO_WRITING = (
    apsw.ReadOnlyError,
    apsw.FullError,
    apsw.IOError,
    apsw.CantOpenError,
    apsw.PermissionsError,
)
_MISSING_PIECES = ("no such table", "no such column", "unsupported file format", "vtable constructor failed",
                   "invalid fts5 file format", "Error reading", "dimension mismatch")  # fmt: skip


class Format(NamedTuple):
    application_id: int
    version: int
    schema: str
    migrations: Mapping[int, str]  # the SQL that takes each older version to the next


class Database:
    def __init__(self, connection: apsw.Connection, path: Path | None) -> None:
        self.connection = connection
        self.path = path  # None: in memory

    @classmethod
    def open(cls, path: Path, form: Format, *, may_write: bool, timeout_ms: int = 30_000) -> Self:
        """With `may_write`, create or migrate the file as needed.

        Without, an older format is migrated in memory.
        """
        with translating_errors(path):
            if may_write and not exists(path):
                _create(path, form)
            database = cls(_connect(path, form, timeout_ms), path)
        try:
            version = database.value("PRAGMA user_version")
            _refuse_newer(path, version, form)
            if version < form.version:
                if not may_write:
                    with closing(database):
                        database = cls.in_memory(form, copy_of=database)
                database._migrate(form)
        except BaseException:
            database.close()
            raise
        return database

    @classmethod
    def in_memory(cls, form: Format, copy_of: "Database | None" = None) -> Self:
        database = cls(apsw.Connection(":memory:"), None)
        if copy_of:
            database.connection.pragma("page_size", copy_of.value("PRAGMA page_size"))
            with (
                translating_errors(copy_of.path),
                database.connection.backup("main", copy_of.connection, "main") as backup,
            ):
                backup.step()
        else:
            database.run(form.schema)
        return database

    def _migrate(self, form: Format) -> None:
        with self.writing():
            for step in range(self.value("PRAGMA user_version"), form.version):
                if step not in form.migrations:
                    raise DamagedIndexError(
                        f"{self.path or 'The index'} has a format version that never existed"
                    )
                self.run(f"{form.migrations[step]}; PRAGMA user_version = {step + 1}")

    def close(self) -> None:
        with suppress(apsw.Error):
            self.connection.close(force=True)

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except (apsw.Error, UnicodeDecodeError) as error:
            raise _translated(error, self.path) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> list[Row]:
        with translating_errors(self.path):
            return self.connection.executemany(sql, rows).fetchall()

    def insert(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Every row names the same columns, in the same order."""
        if rows:
            sql = f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES ({', '.join('?' * len(rows[0]))})"
            self.run_many(sql, [tuple(row.values()) for row in rows])

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        rows = self.run(sql, parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.run(sql, parameters)]

    def define(self, name: str, function: Callable[..., Any]) -> None:
        """Make a Python function callable from SQL."""
        self.connection.create_scalar_function(name, function)

    @contextmanager
    def writing(self) -> Iterator[None]:
        # IMMEDIATE, because a read that turns into a write fails at once instead of waiting its
        # turn.
        with self._transaction("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every read inside sees one state, whatever other processes write meanwhile."""
        with self._transaction("BEGIN"):
            yield

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        self.run(begin)
        try:
            yield
            self.run("COMMIT")
        finally:
            if self.connection.in_transaction:
                with suppress(apsw.Error):
                    self.connection.execute("ROLLBACK")


def id_list(values: Iterable[Any]) -> str:
    """Many values as one parameter, for AMONG."""
    return json.dumps(list(values))


def from_json(text: Any) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError) as error:
        raise DamagedIndexError("the index holds a value that cannot be read") from error


def exists(path: Path) -> bool:
    try:
        return path.stat().st_size > 0 or not path.is_file()
    except OSError:
        return False


def belongs_to(path: Path, form: Format) -> bool:
    """Whether the header carries our mark.

    It is read by hand, since SQLite will not read a damaged file's.
    """
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            header = file.read(72)
    except OSError:
        return False
    return header[68:72] == form.application_id.to_bytes(4, "big")


def is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return True  # what cannot be read is not ours to move


def set_aside(path: Path, inode: int | None) -> Path:
    """Move a damaged file out of the way, unless another process has replaced it since it had that
    inode.
    """
    aside = path.with_name(f"{path.name}.damaged")
    with translating_errors(path), file_lock(lock_path(path, "create")):
        if inode is not None and inode == inode_of(path):
            path.replace(aside)
            aside.chmod(0o600)
            _remove_side_files(path)
    return aside


def inode_of(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def lock_path(path: Path, purpose: str) -> Path:
    return path.with_name(f".{path.name}.{purpose}")


@contextmanager
def translating_errors(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (apsw.Error, OSError) as error:
        raise _translated(error, path) from error


def _translated(error: Exception, path: Path | None) -> StoreError:
    if isinstance(error, _DAMAGE) or (
        isinstance(error, apsw.SQLError) and any(map(str(error).count, _MISSING_PIECES))
    ):
        return DamagedIndexError(
            f"{path} is damaged ({error}). `recall ingest` sets it aside and builds a new one."
        )
    if isinstance(error, (*_NO_WRITING, OSError)):
        reason = error.strerror if isinstance(error, OSError) else error
        return UnwritableIndexError(
            f"Cannot write {path} ({reason}). Check its permissions and the free disk space."
        )
    if isinstance(error, apsw.BusyError):
        return UnwritableIndexError(
            f"Another program holds a lock on {path}. Close it and try again."
        )
    return StoreError(f"{path} cannot be used ({error}). Run `recall doctor`.")


def _remove_side_files(path: Path) -> None:
    for suffix in _SIDE_FILES:
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _create(path: Path, form: Format) -> None:
    """Build the empty database under another name, so that nobody ever opens half of one."""
    files.make_private_folder(path.parent)
    with file_lock(lock_path(path, "create")):
        if exists(path):
            return
        draft = path.with_name(f".{path.name}.new")
        draft.unlink(missing_ok=True)
        _remove_side_files(draft)
        draft.touch(mode=0o600)
        connection = apsw.Connection(
            _uri(draft), flags=apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
        )
        try:
            marks = f"PRAGMA application_id = {form.application_id}; PRAGMA user_version = {form.version}"
            setup = f"PRAGMA page_size = 8192; BEGIN; {marks}; {form.schema}; COMMIT; PRAGMA journal_mode = WAL"
            connection.execute(setup).fetchall()
        finally:
            connection.close()
        _remove_side_files(path)
        draft.replace(path)


def _uri(path: Path, options: str = "") -> str:
    """Spell the path as a URI, which can hold a file name that is not UTF-8."""
    return f"file:{quote(os.fsencode(path))}{options}"


def _refuse_newer(path: Path | None, version: int, form: Format) -> None:
    if version > form.version:
        raise StoreError(
            f"{path} was written by a newer recall and was left untouched. Upgrade, or pass another --db."
        )


def _connect(path: Path, form: Format, timeout_ms: int) -> apsw.Connection:
    if not path.is_file():
        raise DamagedIndexError(f"{path} is not a file")
    # An immutable connection takes no locks and makes no side files, so looking harms no stranger's
    # database.
    frozen = apsw.Connection(
        _uri(path, "?immutable=1"), flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    )
    # The file may be ahead of its header while another process checkpoints; only the marks matter
    # here.
    frozen.config(apsw.SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1)
    try:
        if frozen.pragma("application_id") != form.application_id:
            raise DamagedIndexError(
                f"{path} is not a database of recall's. `recall ingest` sets it aside."
            )
        _refuse_newer(path, frozen.pragma("user_version"), form)
    finally:
        frozen.close()
    connection = apsw.Connection(
        _uri(path), flags=apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
    )
    connection.set_busy_timeout(timeout_ms)
    try:
        connection.execute(
            "PRAGMA synchronous = NORMAL; SELECT count(*) FROM sqlite_schema"
        ).fetchall()
    # WAL needs a side file, which a read-only folder or a full disk cannot take.
    except _NO_WRITING:
        connection.close()
        connection = apsw.Connection(
            _uri(path, "?immutable=1"), flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        )
    except BaseException:
        connection.close()
        raise
    settings = (
        "temp_store = MEMORY",
        "cache_size = -32000",
        "journal_size_limit = 16000000",
        "secure_delete = FAST",
    )
    connection.execute("".join(f"PRAGMA {setting};" for setting in settings)).fetchall()
    return connection
