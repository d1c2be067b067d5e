"""The questions that the knowledge graph answers."""

from collections.abc import Iterable

from recall.analysis.dates import find_date
from recall.corpus.context import Context
from recall.graph import entities
from recall.graph.entities import OWN_PAGE, RECURRING, Known, Tie
from recall.records import Excerpt, Notice, Results
from recall.store import graph, notes
from recall.store.selection import everything
from recall.views import Entity

_SPARE_CANDIDATES = 100  # plain mentions can lift an entity past those with more links


def commonest(context: Context, top: int) -> Results[Entity]:
    found: dict[str, Entity] = {}
    seen: set[str] = set()
    reach = top * 2 + _SPARE_CANDIDATES if context.selection.is_everything else 20_000
    for key in graph.commonest_keys(context.index, RECURRING, reach):
        if key and key not in seen:
            known = entities.resolve(context, key)
            seen |= known.keys
            is_daily_note = find_date(known.name)  # linked to often, but no subject
            count = 0 if is_daily_note else len(entities.ties(context, known, context.selection))
            if count and entities.is_name(context, known, everything(context.totals)):
                found[known.name] = Entity(known.name, count)
    return Results(sorted(found.values(), key=lambda entity: (-entity.notes, entity.name))[:top], context.notices)


def memories_about(context: Context, name: str, top: int) -> Results[Excerpt]:
    """Its own page first, then the newest."""
    known = entities.resolve(context, name)
    ties = entities.ties(context, known, context.selection)
    newest_first = context.by_age(ties)[::-1]
    ordered = sorted(newest_first, key=lambda note: ties[note].relation != OWN_PAGE)
    shown = [note for note in ordered if note not in context.lifecycle.hidden]
    results = context.results([_excerpt(context, known, note, ties[note]) for note in shown[:top]], ties)
    return _with_summary(results, context, name, len(ties), len(shown))


def evolution(context: Context, name: str, top: int) -> Results[Excerpt]:
    """The notes about it and their supersession chains, oldest first."""
    known = entities.resolve(context, name)
    ties = entities.ties(context, known, context.selection)
    supersession = context.lifecycle.supersession
    successors = supersession.with_chains(set(ties))
    moments = notes.moments(context.index, successors)
    # Whatever their dates say, a note comes after those that it replaces.
    for note in sorted(successors, key=lambda note: -successors[note]):
        for newer in supersession.replaced_by.get(note, ()):
            if newer in moments:
                moments[newer] = max(moments[newer], moments[note] + 1)
    ordered = sorted(context.by_age(successors), key=moments.__getitem__)
    excerpts = [
        _excerpt(context, known, note, ties.get(note), supersession.predecessors(note)) for note in ordered[-top:]
    ]
    return _with_summary(context.results(excerpts), context, name, len(ordered), len(ordered))


def _with_summary(results: Results[Excerpt], context: Context, name: str, found: int, visible: int) -> Results[Excerpt]:
    if not found:
        message = f"No note in {context.config.origin} mentions {name}. `recall kg entities` lists the known names."
        results.notices.append(Notice("no_results", message))
    elif visible > len(results):
        results.notices.append(Notice("more", f"Showing {len(results)} of {visible} notes; --top shows more."))
    return results


def _excerpt(context: Context, known: Known, note: int, tie: Tie | None, replaces: Iterable[int] = ()) -> Excerpt:
    if tie and tie.passage_id and tie.relation != OWN_PAGE:
        passage = notes.passages(context.index, [tie.passage_id])[tie.passage_id].passage
    else:
        passage = notes.leading_passage(context.index, note, context.selection).passage
    return Excerpt(**context.cite(note, passage, entities.mention_matches(known, passage.text), replaces))
