"""The part of the knowledge graph around one entity."""

from collections import Counter

from recall.analysis.words import name_key
from recall.corpus.supersession import read_supersession
from recall.graph import entities
from recall.graph.entities import OWN_PAGE, RECURRING, Known
from recall.store import graph, notes
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE
from recall.views import Edge, Graph, Node

_NOTES_DRAWN = (20, 4)  # around the centre, and around the entities further out
_NEIGHBOURS_DRAWN = (12, 3)
_NOTES_READ = 400
_MOST_NODES = 200


def subgraph(index: Index, name: str, depth: int) -> Graph:
    drawing = _Drawing(index)
    frontier = [entities.resolve(index, name)]
    for step in range(depth):
        frontier = [neighbour for known in frontier for neighbour in drawing.expand(known, min(step, 1))]
    return drawing.finish()


class _Drawing:
    """An entity and its own page are one node."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.nodes: dict[str, Node] = {}
        self.edges: dict[tuple[str, str, str], int] = {}
        self.note_nodes: dict[int, str] = {}
        self.expanded: set[str] = set()

    def expand(self, known: Known, distance: int) -> list[Known]:
        """Draw what surrounds an entity, and return the entities that this reached."""
        ties = entities.ties(self.index, known, EVERY_PASSAGE)
        if not ties or known.name in self.expanded or len(self.nodes) >= _MOST_NODES:
            return []
        self.expanded.add(known.name)
        centre = self._entity(known)
        newest_first = notes.oldest_first(self.index, ties)[::-1]
        ordered = sorted(newest_first, key=lambda note: ties[note].relation == entities.MENTIONS)
        usages = graph.mentions_in(self.index, ordered[:_NOTES_READ])
        neighbours = self._neighbours(known, usages, _NEIGHBOURS_DRAWN[distance])
        for neighbour, together in neighbours:
            other = self._entity(neighbour)
            if (other, centre, "appears with") not in self.edges:
                self.edges[centre, other, "appears with"] = together
        for note in ordered[: _NOTES_DRAWN[distance]]:
            if ties[note].relation != OWN_PAGE:
                self.edges[self._note(note), centre, ties[note].relation] = 1
        for usage in usages:
            if usage.how.startswith("relation:"):
                self._relation(usage, known)
            elif usage.how.startswith("link") and usage.note_id in known.pages and len(self.nodes) < _MOST_NODES:
                self.edges[centre, self._entity(entities.resolve(self.index, usage.name)), entities.LINKS_TO] = 1
        return [neighbour for neighbour, _ in neighbours]

    def _neighbours(self, known: Known, usages: list[graph.Usage], count: int) -> list[tuple[Known, int]]:
        together = Counter(key for key, _ in {usage[:2] for usage in usages if usage.key not in known.keys})
        found: dict[str, tuple[Known, int]] = {}
        for key in sorted(graph.known_keys(self.index, together, RECURRING), key=lambda key: (-together[key], key)):
            neighbour = entities.resolve(self.index, key)
            if entities.is_name(self.index, neighbour):
                found.setdefault(neighbour.name, (neighbour, together[key]))
            if len(found) == count:
                break
        return list(found.values())

    def _relation(self, usage: graph.Usage, known: Known) -> None:
        label, _, subject = usage.how.removeprefix("relation:").partition("\n")
        is_ours = {usage.key, name_key(subject)} & known.keys or (not subject and usage.note_id in self.note_nodes)
        if is_ours:
            source = self._entity(entities.resolve(self.index, subject)) if subject else self._note(usage.note_id)
            self.edges[source, self._entity(entities.resolve(self.index, usage.name)), label] = 1

    def _entity(self, known: Known) -> str:
        page = known.pages[0] if len(known.pages) == 1 else None
        node = self.note_nodes.setdefault(page, known.name) if page else known.name
        self.nodes[node] = Node(
            node, known.name, "entity", notes.paths_in_order(self.index, [page])[0] if page else None
        )
        return node

    def _note(self, note_id: int) -> str:
        if note_id not in self.note_nodes:
            note = notes.notes(self.index, [note_id])[note_id]
            self.note_nodes[note_id] = note.path
            self.nodes[note.path] = Node(note.path, note.title, "note", note.path)
        return self.note_nodes[note_id]

    def finish(self) -> Graph:
        supersession = read_supersession(self.index)
        for old in notes.oldest_first(self.index, supersession.with_chains(set(self.note_nodes))):
            for new in supersession.successors(old):
                self.edges[self._note(new), self._note(old), "supersedes"] = 1
        edges = [Edge(*ends, weight) for ends, weight in self.edges.items() if ends[0] != ends[1]]
        return Graph(list(self.nodes.values()), edges)
