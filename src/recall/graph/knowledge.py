"""The questions that the knowledge graph answers."""

from collections.abc import Iterable

from recall import limits
from recall.analysis.dates import find_date
from recall.analysis.words import name_key
from recall.corpus.excerpts import excerpt_fields, snippet_of
from recall.corpus.standing import Standing
from recall.graph import entities
from recall.graph.entities import OWN_PAGE, RECURRING, Known, Tie
from recall.plumbing.printable import well_formed
from recall.records import Excerpt
from recall.reporting import Notices
from recall.store import graph, notes
from recall.store.index import Index
from recall.store.selection import Selection
from recall.views import Entity

_SPARE_CANDIDATES = 100  # plain mentions can lift an entity past those with more links
_CANDIDATES_UNDER_A_FILTER = 20_000


def commonest(index: Index, selection: Selection, top: int) -> list[Entity]:
    found: dict[str, Entity] = {}
    seen: set[str] = set()
    reach = top * 2 + _SPARE_CANDIDATES if selection.is_everything else _CANDIDATES_UNDER_A_FILTER
    for key in graph.commonest_keys(index, RECURRING, reach):
        if not key or key in seen:
            continue
        known = entities.resolve(index, key)
        seen |= known.keys
        if find_date(known.name):  # a daily note is linked to often, but is no subject
            continue
        count = len(entities.ties(index, known, selection))
        if count and entities.is_name(index, known):
            found[known.name] = Entity(known.name, count)
    return sorted(found.values(), key=lambda entity: (-entity.notes, entity.name))[:top]


def completions(index: Index, typed: str, top: int) -> list[str]:
    keys = graph.keys_beginning(index, name_key(well_formed(typed)[: limits.NAME_CHARS]), RECURRING, top)
    return list(dict.fromkeys(entities.resolve(index, key).name for key in keys if key))


def memories_about(
    index: Index, selection: Selection, standing: Standing, name: str, top: int, notices: Notices
) -> list[Excerpt]:
    """Its own page first, then the newest."""
    known = entities.resolve(index, name)
    ties = entities.ties(index, known, selection)
    newest_first = notes.oldest_first(index, ties)[::-1]
    ordered = sorted(newest_first, key=lambda note: ties[note].relation != OWN_PAGE)
    visible = [note for note in ordered if note not in standing.hidden]
    notices.notes_are_hidden(standing.count_hidden(ties))
    _summarise(name, len(ties), len(visible), top, notices)
    return [_excerpt(index, selection, standing, known, note, ties[note]) for note in visible[:top]]


def evolution(
    index: Index, selection: Selection, standing: Standing, name: str, top: int, notices: Notices
) -> list[Excerpt]:
    """The notes about it and their supersession chains, oldest first."""
    known = entities.resolve(index, name)
    ties = entities.ties(index, known, selection)
    supersession = standing.supersession
    moments = notes.moments(index, supersession.with_chains(ties))
    # Whatever their dates say, a note comes after those that it replaces.
    for note in filter(moments.__contains__, supersession.oldest_first):
        for newer in moments.keys() & supersession.successors(note):
            moments[newer] = max(moments[newer], moments[note] + 1)
    ordered = sorted(notes.oldest_first(index, moments), key=moments.__getitem__)
    _summarise(name, len(ordered), len(ordered), top, notices)
    return [
        _excerpt(index, selection, standing, known, note, ties.get(note), supersession.predecessors(note))
        for note in ordered[-top:]
    ]


def _summarise(name: str, found: int, visible: int, top: int, notices: Notices) -> None:
    if not found:
        notices.add("no_results", f"No note mentions {name}. `recall kg entities` lists the known names.")
    elif visible > top:
        notices.add("more", f"Showing {top} of {visible} notes; --top shows more.")


def _excerpt(
    index: Index,
    selection: Selection,
    standing: Standing,
    known: Known,
    note: int,
    tie: Tie | None,
    replaces: Iterable[int] = (),
) -> Excerpt:
    if tie and tie.passage_id and tie.relation != OWN_PAGE:
        passage = notes.passages(index, [tie.passage_id])[tie.passage_id].passage
    else:
        passage = notes.leading_passage(index, note, selection).passage
    snippet = snippet_of(passage, entities.mention_matches(known, passage.text))
    return Excerpt(**excerpt_fields(index, standing, note, passage, snippet, replaces))
