"""Which notes are hidden, because they are superseded or have decayed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from recall.corpus import Corpus
from recall.notes.supersession import Supersession, read_supersession
from recall.parsing.paths import kind_key
from recall.results import Filters
from recall.store import graph
from recall.store.usage import History
from recall.text.dates import today

ALIVE, DIM, FORGOTTEN = "alive", "dim", "soft-forgotten"
_STATES = (ALIVE, DIM, FORGOTTEN)
_DEFAULT_DECAY = {"session": 90}
_DAYS_DIM = 30


class Visibility(NamedTuple):
    supersession: Supersession
    faded: Mapping[int, str]  # note to its decay state
    hidden: Mapping[int, str]  # note to the reason

    def visible_successor(self, note: int) -> int | None:
        """The note to show in a hidden one's place."""
        if self.hidden.get(note) != "superseded":
            return None
        current = self.supersession.current(note)
        return None if current in self.hidden else current

    def count_hidden(self, note_ids: Iterable[int]) -> dict[str, int]:
        reasons = (self.hidden[note] for note in set(note_ids) if note in self.hidden)
        return dict(Counter(reasons))


def read_visibility(corpus: Corpus, filters: Filters) -> Visibility:
    """Work out which notes the filters leave hidden today."""
    supersession = read_supersession(corpus.index)
    faded = _faded_notes(corpus)
    hidden: dict[int, str] = {}
    if not (filters.include_forgotten or filters.since or filters.until):
        hidden |= {note: "forgotten" for note, state in faded.items() if state == FORGOTTEN}
    if not filters.include_superseded:
        hidden |= dict.fromkeys(supersession.superseded, "superseded")
    return Visibility(supersession, faded, hidden)


def _faded_notes(corpus: Corpus) -> dict[int, str]:
    """Map each note that is not alive to its state. By default only those that ask for it decay."""
    configured = corpus.config.decay
    decay = _DEFAULT_DECAY if configured is None else configured
    days_by_kind = {kind_key(kind): days for kind, days in decay.items()}
    decaying = graph.decay_settings(corpus.index, days_by_kind, only_if_marked=configured is None)
    histories = corpus.usage.histories() if decaying else {}
    now = today()
    states = {}
    for note, path, digest, kind, own_days, declared in decaying:
        days = int(own_days) if own_days and own_days.isdecimal() else days_by_kind[kind]
        states[note] = _state(histories.get(path), digest, days, declared or "", now)
    return {note: state for note, state in states.items() if state != ALIVE}


def _state(history: History | None, digest: bytes, days: int, declared: str, today: date) -> str:
    last_used = today
    with suppress(ValueError, TypeError):  # a damaged record, which `ingest` and `doctor` report
        last_used = (
            date.fromisoformat(max(history.first_indexed, history.recalled or ""))
            if history
            else today
        )
    idle = (today - last_used).days
    level = (idle >= days) + (idle >= days + _DAYS_DIM)
    # The state that a note declares holds until that version of it is recalled.
    if not history or history.recalled_digest != digest:
        declared_level = 2 if declared.endswith("forgotten") else int(declared == DIM)
        level = max(level, declared_level)
    return _STATES[level]
