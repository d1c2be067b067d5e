"""Runs the routes that a question and a mode call for, and measures how far each can be trusted."""

from typing import NamedTuple

from recall.notes.visibility import Visibility
from recall.results import Mode
from recall.search.plan import Plan
from recall.search.retrievers import graph, keyword
from recall.search.retrievers.candidates import ENTITY, FULLTEXT, VECTOR, Candidate, Cutoff, Rankings
from recall.search.retrievers.keyword import KeywordRanking, rank_by_keywords
from recall.search.retrievers.vector import QueryEmbedding, rank_by_vectors, similarities
from recall.search.weights import Tuning
from recall.store import fulltext, notes
from recall.store.index import Index

_RUNNERS_UP = 5


class Retrieved(NamedTuple):
    rankings: Rankings
    keywords: KeywordRanking
    spellings: list[str]  # of the entities that the question names
    entity_share: float  # of the question, that names an entity
    unembedded: set[int]  # keyword matches that have no vector yet
    named_outright: set[int]  # the notes whose title or alias is the whole query


class Signals(NamedTuple):
    """What the routes' own results say about how far to trust them."""

    keyword_lead: float
    vector_lead: float
    coverage: float  # of the question by the best keyword hit
    identifiers: float  # the part of that coverage that is identifiers, which no model can read
    is_foreign: bool  # the best vector hit is in another language than the question, where keywords cannot see
    language_fit: float
    entity_share: float


def reach_past_hidden(index: Index, visibility: Visibility, depth: int, per_note: bool) -> Cutoff:
    """Hidden notes are ranked too, to be counted and replaced."""
    spare = len(visibility.hidden) if per_note else notes.passage_count(index, visibility.hidden)
    return Cutoff(depth + spare, per_note)


def has_subject(index: Index, plan: Plan, mode: Mode) -> bool:
    """False for mere punctuation, and for a question that the notes of its time answer."""
    if _timely(index, plan, mode, Cutoff(1, per_note=False)):
        return False
    return bool(plan.terms.all) or not plan.query.text.isascii()


def _timely(index: Index, plan: Plan, mode: Mode, cutoff: Cutoff) -> list[Candidate]:
    is_listing = plan.terms.is_only_time and mode != "vector"
    return keyword.of_the_time(index, plan.query, plan.selection, cutoff) if is_listing else []


def retrieve(
    index: Index, plan: Plan, embedding: QueryEmbedding | None, mode: Mode, cutoff: Cutoff, tuning: Tuning
) -> Retrieved:
    rankings = {}
    keywords = KeywordRanking([], plan.terms, {})
    timely = _timely(index, plan, mode, cutoff)
    if mode != "vector" or not embedding:  # with no vectors to be had, keywords answer
        keywords = rank_by_keywords(index, plan, cutoff, tuning)
        rankings[FULLTEXT] = keyword.ahead_of(timely, keywords.best, cutoff) if timely else keywords.best
    named_outright = keyword.named_outright(index, plan) if FULLTEXT in rankings else set()
    if named_outright:
        rankings[FULLTEXT] = keyword.with_named(index, plan, named_outright, rankings[FULLTEXT])
    unembedded = set()
    if embedding:
        rankings[VECTOR] = rank_by_vectors(index, embedding, plan.query, plan.selection, cutoff, tuning)
        matching = {candidate.passage_id for candidate in keywords.best}
        unembedded = matching - similarities(index, embedding, matching).keys()
    named = {}
    if mode == "hybrid" and not timely:
        named = graph.named_entities(index, plan.query.text)
        known = list(named.values())
        rankings[ENTITY] = graph.rank_by_entities(index, known, keywords.best, plan.selection, cutoff, tuning)
    spellings = [spelling for each in named.values() for spelling in each.spellings]
    entity_share = keywords.terms.coverage(graph.terms_of_names(list(named), index.stemmers()))
    return Retrieved(rankings, keywords, spellings, entity_share, unembedded, named_outright)


def signals_of(index: Index, retrieved: Retrieved, language: str, embedding: QueryEmbedding | None) -> Signals:
    by_keywords = retrieved.rankings.get(FULLTEXT, [])
    by_vectors = retrieved.rankings.get(VECTOR, [])
    best_terms: set[str] = set()
    for best in fulltext.terms_of(index, [each.passage_id for each in by_keywords[:1]]):
        best_terms = {*best.head.split(), *best.body.split()}
    nearest = notes.passages(index, [each.passage_id for each in by_vectors[:1]])
    terms = retrieved.keywords.terms
    return Signals(
        keyword_lead=lead(by_keywords),
        vector_lead=lead(by_vectors),
        coverage=terms.coverage_as_meant(best_terms),
        identifiers=terms.identifier_coverage(best_terms),
        is_foreign=any(stored.language != language for stored in nearest.values()),
        language_fit=embedding.language_fit if embedding else 0,
        entity_share=retrieved.entity_share,
    )


def lead(ranking: list[Candidate]) -> float:
    """How far the best hit stands above the next few, as a share of its score."""
    if not ranking or ranking[0].score <= 0:
        return 0
    runners_up = sum(max(candidate.score, 0) for candidate in ranking[1 : 1 + _RUNNERS_UP])
    return 1 - runners_up / _RUNNERS_UP / ranking[0].score
