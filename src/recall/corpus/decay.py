"""Which notes are hidden or dimmed today. Nothing of it is stored: it is worked out for each question."""

from collections import Counter
from collections.abc import Iterable
from datetime import date

from recall.analysis.kinds import kind_key
from recall.config import Config
from recall.corpus.supersession import Supersession
from recall.records import Filters, Notice
from recall.reporting import counted
from recall.store import graph
from recall.store.index import Index
from recall.store.usage import History, UsageStore

ALIVE, DIM, FORGOTTEN = "alive", "dim", "soft-forgotten"
_STATES = (ALIVE, DIM, FORGOTTEN)
_DEFAULT_DECAY = {"session": 90}
_DAYS_DIM = 30


class Lifecycle:
    def __init__(self, index: Index, config: Config, filters: Filters, today: date) -> None:
        self.supersession = Supersession(index)
        self.faded = _faded(index, config, today)
        self.hidden: dict[int, str] = {}  # note to the reason
        if not (filters.include_forgotten or filters.since or filters.until):
            self.hidden |= {note: "forgotten" for note, state in self.faded.items() if state == FORGOTTEN}
        if not filters.include_superseded:
            self.hidden |= dict.fromkeys(self.supersession.superseded, "superseded")

    def stand_in(self, note: int) -> int | None:
        """The note to show in a hidden one's place."""
        current = self.supersession.current(note) if self.hidden[note] == "superseded" else None
        return None if current in self.hidden else current

    def count_hidden(self, note_ids: Iterable[int]) -> dict[str, int]:
        return dict(Counter(self.hidden[note] for note in set(note_ids) if note in self.hidden))


def hidden_notices(hidden: dict[str, int]) -> list[Notice]:
    return [
        Notice(f"hidden_{reason}", f"{counted(count, f'{reason} note')} hidden; add --include-{reason} to see all.")
        for reason, count in sorted(hidden.items())
    ]


def _faded(index: Index, config: Config, today: date) -> dict[int, str]:
    days = {kind_key(kind): ttl for kind, ttl in (_DEFAULT_DECAY if config.decay is None else config.decay).items()}
    decaying = graph.decay_settings(index, days, only_if_marked=config.decay is None)
    histories = UsageStore(config.index_path).histories() if decaying else {}
    states = {}
    for note, path, digest, kind, own_days, declared in decaying:
        ttl = int(own_days) if own_days and own_days.isdecimal() else days[kind]
        states[note] = _state(histories.get(path), digest, ttl, declared or "", today)
    return {note: state for note, state in states.items() if state != ALIVE}


def _state(history: History | None, digest: bytes, ttl: int, declared: str, today: date) -> str:
    idle = (today - date.fromisoformat(max(history.first_indexed, history.recalled or ""))).days if history else 0
    level = (idle >= ttl) + (idle >= ttl + _DAYS_DIM)
    # The state that a note declares holds until that version of it is recalled.
    if not history or history.recalled_digest != digest:
        level = max(level, 2 if declared.endswith("forgotten") else declared == DIM)
    return _STATES[level]
