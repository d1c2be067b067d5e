"""The log of what went wrong in hooks, which may show nothing themselves."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from recall.results import Finding
from recall.system import files
from recall.system.escaping import printable
from recall.system.masking import redact
from recall.system.variables import as_written

_KEPT = timedelta(days=7)
_MAX_FAILURES = 50


def failure_log() -> Path:
    return files.data_home() / "hooks/failures.log"


def log_failure(message: str) -> None:
    entry = f"{datetime.now():%Y-%m-%d %H:%M} {printable(redact(as_written(message)))[:400]}"
    _write([*recent_failures(), entry][-_MAX_FAILURES:])


def drop_failures_naming(names: Iterable[str]) -> None:
    """Drop the entries that name these notes, since a name may spell out what was forgotten."""
    unwanted = list(names)
    if failure_log().exists():
        _write([each for each in recent_failures() if not any(name in each for name in unwanted)])


def _write(entries: list[str]) -> None:
    with suppress(OSError):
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
