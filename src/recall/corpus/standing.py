"""Where each note stands today: current or replaced, alive or faded, shown or hidden."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from recall.analysis.dates import today
from recall.config import Config
from recall.corpus.decay import FORGOTTEN, faded_notes
from recall.corpus.supersession import Supersession, read_supersession
from recall.records import Filters
from recall.store.index import Index
from recall.store.usage import UsageStore


class Standing(NamedTuple):
    supersession: Supersession
    faded: Mapping[int, str]  # note to its decay state
    hidden: Mapping[int, str]  # note to the reason

    def stand_in(self, note: int) -> int | None:
        """The note to show in a hidden one's place."""
        if self.hidden.get(note) != "superseded":
            return None
        current = self.supersession.current(note)
        return None if current in self.hidden else current

    def count_hidden(self, note_ids: Iterable[int]) -> dict[str, int]:
        reasons = (self.hidden[note] for note in set(note_ids) if note in self.hidden)
        return dict(Counter(reasons))


def read_standing(index: Index, config: Config, filters: Filters) -> Standing:
    faded = faded_notes(index, UsageStore(config.index_path), config.decay, today())
    return standing_under(filters, read_supersession(index), faded)


def standing_under(filters: Filters, supersession: Supersession, faded: Mapping[int, str]) -> Standing:
    hidden: dict[int, str] = {}
    if not (filters.include_forgotten or filters.since or filters.until):
        hidden |= {note: "forgotten" for note, state in faded.items() if state == FORGOTTEN}
    if not filters.include_superseded:
        hidden |= dict.fromkeys(supersession.superseded, "superseded")
    return Standing(supersession, faded, hidden)
