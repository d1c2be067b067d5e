"""Which notes have been replaced, and by what. Every command takes its answer from here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from recall.notes.resolve import resolve_names
from recall.store import graph, notes
from recall.store.index import Index

Edge = tuple[int, int]  # the old note, and the new
Age = tuple[int, str]  # a note's moment, and its path to settle ties


class Supersession:
    """`retired` are the notes whose own status says that they no longer hold."""

    def __init__(
        self,
        edges: Iterable[Edge],
        ages: Mapping[int, Age],
        retired: Iterable[int],
        amendments: Iterable[Edge] = (),
    ) -> None:
        self._age = ages.__getitem__
        self._amended_by: dict[int, list[int]] = defaultdict(list)
        for old, new in amendments:
            self._amended_by[old].append(new)
        self._replaces: dict[int, list[int]] = defaultdict(list)
        for old, new in sorted(set(edges), key=lambda edge: ages[edge[0]]):
            self._replaces[new].append(old)
        self.oldest_first = self._order_and_break_rings(sorted(ages, key=self._age, reverse=True))
        self._replaced_by: dict[int, list[int]] = defaultdict(list)
        for new, older in self._replaces.items():
            for old in older:
                self._replaced_by[old].append(new)
        self.superseded = {*retired, *self._replaced_by}
        self._current: dict[int, int | None] = {}
        for note in reversed(self.oldest_first):
            ends = (
                self._current[new] if new in self.superseded else new
                for new in self.successors(note)
            )
            self._current[note] = max(filter(None, ends), key=self._age, default=None)

    def _order_and_break_rings(self, newest_first: list[int]) -> list[int]:
        """Each note after those that it replaces.

        Notes that replace each other in a ring would all be hidden. The walk enters a ring at its
        newest note and drops the step that leads back there, so that this one is current.
        """
        finished: dict[int, None] = {}
        for start in newest_first:
            trail = {} if start in finished else {start: iter(self.predecessors(start))}
            while trail:
                note = next(reversed(trail))
                old = next(trail[note], None)
                if old is None:
                    trail.popitem()
                    finished[note] = None
                elif old in trail:
                    self._replaces[note].remove(old)
                elif old not in finished:
                    trail[old] = iter(self.predecessors(old))
        return list(finished)

    def current(self, note: int) -> int | None:
        """The note at the end of its chain that still holds; the newest, where the chain forks."""
        return self._current.get(note)

    def successors(self, note: int) -> list[int]:
        return list(self._replaced_by.get(note, ()))

    def successor(self, note: int) -> int | None:
        return max(self.successors(note), key=self._age, default=None)

    def amendments(self, note: int) -> list[int]:
        return sorted(self._amended_by.get(note, ()), key=self._age)

    def predecessors(self, note: int) -> list[int]:
        return list(self._replaces.get(note, ()))

    def status(self, note: int, stated: str) -> str:
        return "superseded" if note in self._replaced_by and stated != "deprecated" else stated

    def with_chains(self, starts: Iterable[int]) -> set[int]:
        """The notes, all that replaced them, and all that those replaced."""
        found = set(starts)
        for note in self.oldest_first:
            if note in found:
                found.update(self.successors(note))
        for note in reversed(self.oldest_first):
            if note in found:
                found.update(self.predecessors(note))
        return found


def read_supersession(index: Index) -> Supersession:
    replaced: set[Edge] = set()
    amended: set[Edge] = set()
    for use, named in resolve_names(index, graph.successions(index)).items():
        edge = (use.note_id, named) if use.how.endswith("_by") else (named, use.note_id)
        (amended if use.how.startswith("amend") else replaced).add(edge)
    ages = notes.ages(index, {note for edge in replaced | amended for note in edge})
    retired = set(graph.retired_notes(index))
    # Where one note says "supersedes" and the other "in part", the rest of the old one still holds.
    amended = {
        (old, new) for old, new in amended if old not in retired or (old, new) not in replaced
    }
    return Supersession(replaced - amended, ages, retired, amended)
