"""Runs the routes that a question and a mode call for, and measures how far each can be trusted."""

from typing import NamedTuple

from recall.corpus.standing import Standing
from recall.records import Mode
from recall.search.query.plan import Plan
from recall.search.routes import entity, period, titles
from recall.search.routes.candidates import ENTITY, FULLTEXT, VECTOR, Candidate, Rankings, Reach
from recall.search.routes.keyword import KeywordRanking, rank_by_keywords
from recall.search.routes.vector import Meaning, closeness_of, rank_by_meaning
from recall.search.tuning import Tuning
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
    literacy: float
    entity_share: float


def reach_past_hidden(index: Index, standing: Standing, depth: int, per_note: bool) -> Reach:
    """Hidden notes are ranked too, to be counted and replaced."""
    spare = len(standing.hidden) if per_note else notes.passage_count(index, standing.hidden)
    return Reach(depth + spare, per_note)


def has_subject(index: Index, plan: Plan, mode: Mode) -> bool:
    """False for mere punctuation, and for a question that the notes of its time answer."""
    if _timely(index, plan, mode, Reach(1, per_note=False)):
        return False
    return bool(plan.terms.all) or not plan.query.text.isascii()


def _timely(index: Index, plan: Plan, mode: Mode, reach: Reach) -> list[Candidate]:
    is_listing = plan.terms.is_only_time and mode != "vector"
    return period.of_the_time(index, plan.query, plan.selection, reach) if is_listing else []


def retrieve(index: Index, plan: Plan, meaning: Meaning | None, mode: Mode, reach: Reach, tuning: Tuning) -> Retrieved:
    rankings = {}
    keywords = KeywordRanking([], plan.terms, {})
    timely = _timely(index, plan, mode, reach)
    if mode != "vector" or not meaning:  # with no vectors to be had, keywords answer
        keywords = rank_by_keywords(index, plan, reach, tuning)
        rankings[FULLTEXT] = period.ahead_of(timely, keywords.best, reach) if timely else keywords.best
    named_outright = titles.named_outright(index, plan) if FULLTEXT in rankings else set()
    if named_outright:
        rankings[FULLTEXT] = titles.with_named(index, plan, named_outright, rankings[FULLTEXT])
    unembedded = set()
    if meaning:
        rankings[VECTOR] = rank_by_meaning(index, meaning, plan.query, plan.selection, reach, tuning)
        matching = {candidate.passage_id for candidate in keywords.best}
        unembedded = matching - closeness_of(index, meaning, matching).keys()
    named = {}
    if mode == "hybrid" and not timely:
        named = entity.named_entities(index, plan.query.text)
        known = list(named.values())
        rankings[ENTITY] = entity.rank_by_entities(index, known, keywords.best, plan.selection, reach, tuning)
    spellings = [spelling for each in named.values() for spelling in each.spellings]
    entity_share = keywords.terms.coverage(entity.terms_of_names(list(named), index.stemmers()))
    return Retrieved(rankings, keywords, spellings, entity_share, unembedded, named_outright)


def signals_of(index: Index, retrieved: Retrieved, language: str, meaning: Meaning | None) -> Signals:
    by_keywords = retrieved.rankings.get(FULLTEXT, [])
    by_meaning = retrieved.rankings.get(VECTOR, [])
    best_terms: set[str] = set()
    for best in fulltext.terms_of(index, [each.passage_id for each in by_keywords[:1]]):
        best_terms = {*best.head.split(), *best.body.split()}
    nearest = notes.passages(index, [each.passage_id for each in by_meaning[:1]])
    terms = retrieved.keywords.terms
    return Signals(
        keyword_lead=lead(by_keywords),
        vector_lead=lead(by_meaning),
        coverage=terms.coverage_as_meant(best_terms),
        identifiers=terms.identifier_coverage(best_terms),
        is_foreign=any(stored.language != language for stored in nearest.values()),
        literacy=meaning.literacy if meaning else 0,
        entity_share=retrieved.entity_share,
    )


def lead(ranking: list[Candidate]) -> float:
    """How far the best hit stands above the next few, as a share of its score."""
    if not ranking or ranking[0].score <= 0:
        return 0
    runners_up = sum(max(candidate.score, 0) for candidate in ranking[1 : 1 + _RUNNERS_UP])
    return 1 - runners_up / _RUNNERS_UP / ranking[0].score
