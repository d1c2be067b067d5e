"""A question that names a time and no subject, such as "what did I do yesterday", asks for the notes of that time."""

from recall.search.query.parse import Query
from recall.search.routes.candidates import Candidate, Reach
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import Selection, within


def of_the_time(index: Index, query: Query, selection: Selection, reach: Reach) -> list[Candidate]:
    """Newest first."""
    found = notes.newest_passages(index, within(index, selection, query.period), *reach)
    return [Candidate(query.period_fit(moment), moment, passage, note) for passage, note, moment in found]


def ahead_of(timely: list[Candidate], by_words: list[Candidate], reach: Reach) -> list[Candidate]:
    """The notes that merely speak of the time follow those that date from it."""
    best = max((candidate.score for candidate in by_words), default=0)
    return reach.best([*(each._replace(score=best + each.score) for each in timely), *by_words])
