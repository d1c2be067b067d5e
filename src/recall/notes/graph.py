"""The knowledge graph's commands: entities, the notes about one, and its subgraph."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from recall import limits
from recall.errors import UsageError
from recall.notes import entities
from recall.notes.entities import OWN_PAGE, RECURRING, EntityLink, ResolvedEntity
from recall.notes.excerpts import snippet_of
from recall.notes.supersession import read_supersession
from recall.notes.view import View
from recall.parsing.properties import linked_name
from recall.reporting import Notices
from recall.results import Excerpt, Notice
from recall.store import graph, notes
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE
from recall.system.escaping import encodable
from recall.text.analyzer import name_key
from recall.text.dates import find_date

_SPARE_CANDIDATES = 100  # plain mentions can lift an entity past those with more links
_CANDIDATES_UNDER_A_FILTER = 20_000

_NOTES_DRAWN = (20, 4)  # around the centre, and around the entities further out
_NEIGHBOURS_DRAWN = (12, 3)
_NOTES_READ = 400
_MAX_NODES = 200


@dataclass(frozen=True)
class Entity:
    name: str
    notes: int


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    type: str  # entity or note
    path: str | None
    date: str | None = None  # of a note


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    relation: str
    weight: int = 1


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    notices: list[Notice] = field(default_factory=list, compare=False)
    notes: int = 0  # about the centre, of which only the newest are drawn
    notes_drawn: int = 0

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"notices": [notice._asdict() for notice in self.notices]}


def top_entities(view: View, top: int) -> list[Entity]:
    """List the entities that the most notes are about."""
    index, selection = view.index, view.selection
    found: dict[str, tuple[ResolvedEntity, set[int]]] = {}  # with their notes, by name
    seen: set[str] = set()
    cutoff = top * 2 + _SPARE_CANDIDATES if selection.is_everything else _CANDIDATES_UNDER_A_FILTER
    for key in graph.top_entity_keys(index, RECURRING, cutoff):
        if not key or key in seen:
            continue
        entity = entities.resolve(index, key)
        seen |= entity.keys
        if find_date(entity.name):  # a daily note is linked to often, but is no subject
            continue
        its_notes = set(entities.entity_links(index, entity, selection))
        if its_notes and entities.is_name(index, entity):
            found[entity.name] = (entity, its_notes)
    _merge_short_forms(found)
    listed = [Entity(name, len(its_notes)) for name, (_, its_notes) in found.items()]
    return sorted(listed, key=lambda entity: (-entity.notes, entity.name))[:top]


def _merge_short_forms(found: dict[str, tuple[ResolvedEntity, set[int]]]) -> None:
    """Count "Nuria" as "Nuria Vidal", if she is the only one and is listed among the people."""
    words = {name: set(name_key(name).split()) for name in found}
    by_word: dict[str, list[str]] = defaultdict(list)
    for name in sorted(found, key=len, reverse=True):
        entity, its_notes = found[name]
        longer = [other for other in by_word[min(words[name])] if words[name] < words[other]]
        is_named_only = not entity.pages and all(
            use.how in ("name", "declared") for use in entity.uses
        )
        if len(longer) == 1 and is_named_only:
            whole, notes_of_whole = found[longer[0]]
            is_person = any(use.how == "declared" for use in whole.uses)
            if is_person or (entity.is_guessed and its_notes <= notes_of_whole):
                notes_of_whole |= its_notes
                del found[name]
                continue
        for word in words[name]:
            by_word[word].append(name)


def completions(index: Index, typed: str, top: int) -> list[str]:
    keys = graph.keys_beginning(
        index, name_key(encodable(typed)[: limits.NAME_CHARS]), RECURRING, top
    )
    return list(dict.fromkeys(entities.resolve(index, key).name for key in keys if key))


def memories_about(view: View, name: str, top: int) -> list[Excerpt]:
    """List the notes about a name: its own page first, then the newest."""
    entity = entities.resolve(view.index, name)
    links = entities.entity_links(view.index, entity, view.selection)
    newest_first = notes.oldest_first(view.index, links)[::-1]
    ordered = sorted(newest_first, key=lambda note: links[note].relation != OWN_PAGE)
    visible = [note for note in ordered if not view.is_hidden(note)]
    view.report_hidden(links)
    _summarise(name, len(links), len(visible), top, view.notices)
    return [_excerpt(view, entity, note, links[note]) for note in visible[:top]]


def evolution(view: View, name: str, top: int) -> list[Excerpt]:
    """List the notes about a name and their supersession chains, oldest first."""
    entity = entities.resolve(view.index, name)
    links = entities.entity_links(view.index, entity, view.selection)
    supersession = view.visibility.supersession
    moments = notes.moments(view.index, supersession.with_chains(links))
    # Whatever their dates say, a note comes after those that it replaces.
    for note in supersession.oldest_first:
        if note in moments:
            for newer in moments.keys() & supersession.successors(note):
                moments[newer] = max(moments[newer], moments[note] + 1)
    ordered = sorted(notes.oldest_first(view.index, moments), key=moments.__getitem__)
    _summarise(name, len(ordered), len(ordered), top, view.notices)
    return [
        _excerpt(view, entity, note, links.get(note), supersession.predecessors(note))
        for note in ordered[-top:]
    ]


def _summarise(name: str, found: int, visible: int, top: int, notices: Notices) -> None:
    if not found:
        notices.add(
            "no_results", f"No note mentions {name}. `recall kg entities` lists the known names."
        )
    elif visible > top:
        notices.add("more", f"Showing {top} of {visible} notes; --top shows more.")


def _excerpt(
    view: View,
    entity: ResolvedEntity,
    note: int,
    link: EntityLink | None,
    replaces: Iterable[int] = (),
) -> Excerpt:
    if link and link.passage_id and link.relation != OWN_PAGE:
        passage = notes.passages(view.index, [link.passage_id])[link.passage_id].passage
    else:
        passage = view.leading_passage(note)
    snippet = snippet_of(passage, entities.mention_matches(entity, passage.text))
    return view.excerpt(note, passage, snippet, replaces)


def subgraph(index: Index, name: str, depth: int) -> Graph:
    builder = _GraphBuilder(index)
    frontier = [entities.resolve(index, name)]
    for step in range(depth):
        frontier = [
            neighbour for entity in frontier for neighbour in builder.expand(entity, min(step, 1))
        ]
    return builder.finish()


class _GraphBuilder:
    """An entity and its own page are one node."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.nodes: dict[str, Node] = {}
        self.edges: dict[tuple[str, str, str], int] = {}
        self.note_nodes: dict[int, str] = {}
        self.expanded: set[str] = set()
        self.note_counts: list[int] = []  # of each expanded entity

    def expand(self, entity: ResolvedEntity, distance: int) -> list[ResolvedEntity]:
        """Draw what surrounds an entity, and return the entities that this reached."""
        entity_links = entities.entity_links(self.index, entity, EVERY_PASSAGE)
        if not entity_links or entity.name in self.expanded or len(self.nodes) >= _MAX_NODES:
            return []
        self.expanded.add(entity.name)
        centre = self._entity(entity)
        newest_first = notes.oldest_first(self.index, entity_links)[::-1]
        ordered = sorted(newest_first, key=lambda note: entity_links[note].relation != OWN_PAGE)
        others = [note for note in ordered if entity_links[note].relation != OWN_PAGE]
        self.note_counts.append(len(others))
        uses = graph.mentions_in(self.index, ordered[:_NOTES_READ])
        neighbours = self._neighbours(entity, uses, _NEIGHBOURS_DRAWN[distance])
        for neighbour, together in neighbours:
            other = self._entity(neighbour)
            if (other, centre, "appears with") not in self.edges:
                self.edges[centre, other, "appears with"] = together
        for note in others[: _NOTES_DRAWN[distance]]:
            self.edges[self._note(note), centre, entity_links[note].relation] = 1
        for use in uses:
            if use.how.startswith("relation:"):
                self._relation(use, entity)
            elif (
                use.how.startswith("link")
                and use.note_id in entity.pages
                and len(self.nodes) < _MAX_NODES
            ):
                self.edges[
                    centre, self._entity(entities.resolve(self.index, use.name)), entities.LINKS_TO
                ] = 1
        return [neighbour for neighbour, _ in neighbours]

    def _neighbours(
        self, entity: ResolvedEntity, uses: list[graph.NameUse], count: int
    ) -> list[tuple[ResolvedEntity, int]]:
        together = Counter(
            key for key, _ in {use[:2] for use in uses if use.key not in entity.keys}
        )
        found: dict[str, tuple[ResolvedEntity, int]] = {}
        for key in sorted(
            graph.known_keys(self.index, together, RECURRING), key=lambda key: (-together[key], key)
        ):
            neighbour = entities.resolve(self.index, key)
            if entities.is_name(self.index, neighbour):
                found.setdefault(neighbour.name, (neighbour, together[key]))
            if len(found) == count:
                break
        return list(found.values())

    def _relation(self, use: graph.NameUse, entity: ResolvedEntity) -> None:
        label, _, subject = use.how.removeprefix("relation:").partition("\n")
        is_ours = {use.key, name_key(subject)} & entity.keys or (
            not subject and use.note_id in self.note_nodes
        )
        if is_ours:
            source = (
                self._entity(entities.resolve(self.index, subject))
                if subject
                else self._note(use.note_id)
            )
            self.edges[source, self._entity(entities.resolve(self.index, use.name)), label] = 1

    def _entity(self, entity: ResolvedEntity) -> str:
        page = entity.pages[0] if len(entity.pages) == 1 else None
        node = self.note_nodes.setdefault(page, entity.name) if page else entity.name
        self.nodes[node] = Node(
            node,
            entity.name,
            "entity",
            notes.paths_in_order(self.index, [page])[0] if page else None,
        )
        return node

    def _note(self, note_id: int) -> str:
        if note_id not in self.note_nodes:
            note = notes.notes(self.index, [note_id])[note_id]
            self.note_nodes[note_id] = note.path
            self.nodes[note.path] = Node(note.path, note.title, "note", note.path, note.date)
        return self.note_nodes[note_id]

    def finish(self) -> Graph:
        supersession = read_supersession(self.index)
        for old in notes.oldest_first(self.index, supersession.with_chains(set(self.note_nodes))):
            for new in supersession.successors(old):
                self.edges[self._note(new), self._note(old), "supersedes"] = 1
        edges = [Edge(*ends, weight) for ends, weight in self.edges.items() if ends[0] != ends[1]]
        count = self.note_counts[0] if self.note_counts else 0
        drawn = min(count, _NOTES_DRAWN[0])
        return Graph(list(self.nodes.values()), edges, notes=count, notes_drawn=drawn)


def checked_name(name: str) -> str:
    """Return an entity's name without link or tag markup. Raises UsageError if there is none."""
    bare = linked_name(encodable(name).strip()).lstrip("#").strip()
    if not 0 < len(bare) <= limits.NAME_CHARS:
        advice = "`recall kg entities` lists some."
        raise UsageError(f"Give a name of 1 to {limits.NAME_CHARS} characters. {advice}")
    return bare
