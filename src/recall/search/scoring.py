"""Orders the fused results by a linear model of their evidence."""

import math
from typing import NamedTuple

from recall.parsing.inline import has_no_words
from recall.parsing.records import WORK
from recall.search.linear import LinearModel
from recall.search.state import ENTITY, FULLTEXT, VECTOR, Evidence, Ranked, Search, in_order
from recall.store import notes


class NoteMatch(NamedTuple):
    """A result, with the evidence of its best passages."""

    search: Search
    result: Ranked
    passages: list[Evidence]

    def best_by_words(self, measure: str) -> float:
        best: float = max(getattr(each, measure) for each in self.passages)
        return best * self.search.weight(FULLTEXT)


def _note_bm25(match: NoteMatch) -> float:
    search = match.search
    score = search.page.note_bm25.get(match.result.note_id, 0)
    return score / search.terms.information * search.weight(FULLTEXT)


def _similarity(match: NoteMatch) -> float:
    """Until a note has a vector, it takes the similarity of its place among the keyword matches."""
    search = match.search
    nearest = search.page.rankings.get(VECTOR)
    if not nearest or not (search.embedding and search.embedding.reads_language):
        return 0
    # The vector of a passage of pictures is that of its title, which says less than any words.
    worded = [each for each in match.passages if not has_no_words(each.stored.passage.text)]
    known = [each.similarity for each in worded or match.passages if each.similarity is not None]
    place = min(match.result.ranks.get(FULLTEXT, len(nearest)), len(nearest))
    peer = nearest[place - 1]
    similarity = max(known, default=peer.score / search.query.period_boost(peer.moment))
    return similarity * search.weight(VECTOR)


def _note_similarity(match: NoteMatch) -> float:
    """A page that mentions everything has one close passage. The one about it is close all over."""
    search, best = match.search, _similarity(match)
    mean = search.page.note_similarity.get(match.result.note_id)
    return best if mean is None or not best else mean * search.weight(VECTOR)


def _foreign_similarity(match: NoteMatch) -> float:
    """In a note of another language, meaning stands in for the words that cannot match."""
    language = match.search.query.likely_language
    if any(each.stored.language == language for each in match.passages):
        return 0
    return _similarity(match) * (1 - max(each.coverage for each in match.passages))


def _by_another_name(match: NoteMatch) -> float:
    """The graph counts for a note that it alone knows to be about a name in the question."""
    return 0 if FULLTEXT in match.result.ranks else match.result.shares.get(ENTITY, 0)


def _size(match: NoteMatch) -> float:
    """The more passages a note has, the better its best one matches by chance."""
    search = match.search
    count = notes.passage_count(search.index, [match.result.note_id])
    return math.log(count) if search.options.dedupe else 0


def _is_in_period(match: NoteMatch) -> bool:
    return any(match.search.query.is_in_period(each.stored.moment) for each in match.passages)


def _is_asked_for_record(match: NoteMatch) -> bool:
    asks = match.search.query.asks
    is_record = match.search.page.kinds[match.result.note_id] == "decision"
    return is_record and (asks.why or asks.decision)


def _is_talk(match: NoteMatch) -> bool:
    """Tell a session's own words from a note, an item or the session's summary."""
    is_session = match.search.page.kinds[match.result.note_id] == "session"
    return is_session and not any(each.stored.passage.is_properties for each in match.passages)


NOTE_MODEL = LinearModel[NoteMatch](
    "note",
    {
        "bm25": lambda match: match.best_by_words("bm25"),
        "note_bm25": _note_bm25,
        "proximity": lambda match: match.best_by_words("proximity"),
        # Squared, it decides only if it is most of the query.
        "identifiers": lambda match: match.best_by_words("identifiers") ** 2,
        "similarity": _similarity,
        "note_similarity": _note_similarity,
        "foreign_similarity": _foreign_similarity,
        "size": _size,
        "graph": _by_another_name,
        "period": _is_in_period,
        "decision_record": _is_asked_for_record,
        "talk": _is_talk,
        "work": lambda match: all(each.stored.passage.role == WORK for each in match.passages),
    },
)


def score_notes(search: Search) -> None:
    """Give each result its log odds of being the one that is wanted."""
    page = search.page
    scored = []
    for result in page.results:
        evidence = [page.evidence[passage] for passage in result.passages]
        features = NOTE_MODEL.features(NoteMatch(search, result, evidence))
        result = result._replace(features=features)
        scored.append(result.after("features", NOTE_MODEL.log_odds(features)))
    page.results = in_order(scored)
