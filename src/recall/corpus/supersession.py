"""Which notes have been replaced, and by what."""

import os
from collections import defaultdict

from recall.analysis.words import fold
from recall.store import graph, notes
from recall.store.index import Index

_CLOSEST_NAMES = ("page", "slug", "path", "title", "alias")


class Supersession:
    def __init__(self, index: Index) -> None:
        self.replaced_by: dict[int, list[int]] = defaultdict(list)
        for old, new in _edges(index):
            self.replaced_by[old].append(new)
        involved = {*self.replaced_by, *(new for newer in self.replaced_by.values() for new in newer)}
        moments, paths = notes.moments(index, involved), notes.paths(index, involved)
        self.age = {note: (moments[note], paths[note]) for note in involved}
        self._break_cycles()
        self.superseded = {*graph.retired_notes(index), *(old for old, newer in self.replaced_by.items() if newer)}

    def _break_cycles(self) -> None:
        """Notes that replace each other in a ring would all be hidden. The newest of them is taken as current."""
        # Any ring has a step from a newer note to an older one, so only those steps need a look.
        for old in sorted(self.replaced_by, key=self.age.__getitem__, reverse=True):
            for new in list(self.replaced_by[old]):
                if self.age[new] < self.age[old] and old in self._later(new):
                    self.replaced_by[old].remove(new)

    def _later(self, note: int) -> set[int]:
        found: set[int] = set()
        waiting = [note]
        while waiting:
            newer = set(self.replaced_by.get(waiting.pop(), ())) - found
            found |= newer
            waiting += newer
        return found

    def current(self, note: int) -> int | None:
        """The note at the end of its chain that still holds; the newest, where the chain forks."""
        return max(self._later(note) - self.superseded, key=self.age.__getitem__, default=None)

    def successor(self, note: int) -> int | None:
        return max(self.replaced_by.get(note, ()), key=self.age.__getitem__, default=None)

    def predecessors(self, note: int) -> list[int]:
        return sorted((old for old, newer in self.replaced_by.items() if note in newer), key=self.age.__getitem__)

    def with_chains(self, starts: set[int]) -> dict[int, int]:
        """The notes and all that their chains reach, each with its number of successors."""
        later = {note: self._later(note) for note in self.age}
        found = starts.union(*(later.get(note, ()) for note in starts))
        found |= {note for note, newer in later.items() if newer & found}
        return {note: len(later.get(note, ())) for note in found}


def _edges(index: Index) -> set[tuple[int, int]]:
    """(old, new). Of the notes that answer to a name, the one nearest to the note that names it is meant."""
    best: dict[tuple[str, str, int], tuple[tuple[object, ...], int]] = {}
    for how, name, naming, naming_path, named, named_path, answers_as in graph.successions(index):
        folder, its_folder = os.path.dirname(name), os.path.dirname(named_path)
        is_beside = fold(os.path.normpath(os.path.join(os.path.dirname(naming_path), folder))) == fold(its_folder)
        if folder.strip("./~") and not is_beside and not fold(its_folder).endswith("/" + fold(folder.strip("./~"))):
            continue  # a namesake in another folder
        shared = len(os.path.commonpath([naming_path, named_path]))
        nearness = (is_beside, -_CLOSEST_NAMES.index(answers_as), shared, -len(named_path), named_path)
        best[how, name, naming] = max(best.get((how, name, naming), ((), 0)), (nearness, named))
    return {
        (named, naming) if how == "supersedes" else (naming, named) for (how, _, naming), (_, named) in best.items()
    }
