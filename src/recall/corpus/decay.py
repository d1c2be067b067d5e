"""Which notes have dimmed for want of a recall. Nothing of it is stored: it is worked out for each question."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date

from recall.analysis.kinds import kind_key
from recall.store import graph, notes
from recall.store.index import Index
from recall.store.usage import History, UsageStore

ALIVE, DIM, FORGOTTEN = "alive", "dim", "soft-forgotten"
_STATES = (ALIVE, DIM, FORGOTTEN)
_DEFAULT_DECAY = {"session": 90}
_DAYS_DIM = 30


def faded_notes(index: Index, usage: UsageStore, configured: Mapping[str, int] | None, today: date) -> dict[int, str]:
    """The state of each note that is not alive. With nothing configured, only notes that ask for it decay."""
    decay = _DEFAULT_DECAY if configured is None else configured
    days_by_kind = {kind_key(kind): days for kind, days in decay.items()}
    decaying = graph.decay_settings(index, days_by_kind, only_if_marked=configured is None)
    histories = usage.histories() if decaying else {}
    states = {}
    for note, path, digest, kind, own_days, declared in decaying:
        days = int(own_days) if own_days and own_days.isdecimal() else days_by_kind[kind]
        states[note] = _state(histories.get(path), digest, days, declared or "", today)
    return {note: state for note, state in states.items() if state != ALIVE}


def _state(history: History | None, digest: bytes, days: int, declared: str, today: date) -> str:
    last_used = today
    with suppress(ValueError, TypeError):  # a damaged record, which `ingest` and `doctor` report
        last_used = date.fromisoformat(max(history.first_indexed, history.recalled or "")) if history else today
    idle = (today - last_used).days
    level = (idle >= days) + (idle >= days + _DAYS_DIM)
    # The state that a note declares holds until that version of it is recalled.
    if not history or history.recalled_digest != digest:
        declared_level = 2 if declared.endswith("forgotten") else int(declared == DIM)
        level = max(level, declared_level)
    return _STATES[level]


def record_recalls(index: Index, usage: UsageStore, paths: Iterable[str], today: date) -> None:
    if recalled := notes.digests(index, dict.fromkeys(paths)):
        usage.record_recalls(recalled, today)
