"""A query that is a note's whole title or alias asks for that note."""

from recall.analysis.words import name_key
from recall.search.query.plan import Plan
from recall.search.routes.candidates import Candidate
from recall.store import graph, notes
from recall.store.index import Index
from recall.store.selection import selected_notes

_MOST_NAMESAKES = 10  # a name that more notes share, such as "Standup", names none of them


def named_outright(index: Index, plan: Plan) -> set[int]:
    answering = graph.names_with(index, [name_key(plan.query.text)])
    by_title = {name.note_id for name in answering if name.how in ("title", "alias", "page")}
    named = selected_notes(index, plan.selection, by_title) if by_title else set()
    return named if len(named) <= _MOST_NAMESAKES else set()


def with_named(index: Index, plan: Plan, named: set[int], ranking: list[Candidate]) -> list[Candidate]:
    """The ranking, with the named notes that it lacks at its end."""
    last_score = ranking[-1].score if ranking else 1
    lacking = sorted(named - {candidate.note_id for candidate in ranking})
    leading = [notes.leading_passage(index, note, plan.selection) for note in lacking]
    return ranking + [Candidate(last_score, stored.moment, stored.id, stored.note_id) for stored in leading]
