"""What the stages of one search share."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from recall.index.model_choice import Choice
from recall.models.calibration import Calibration
from recall.models.catalog import ModelName
from recall.notes.view import View
from recall.search.linear import Features
from recall.search.options import Options
from recall.search.query import Query
from recall.search.terms import Terms
from recall.store.notes import StoredPassage
from recall.store.selection import Selection
from recall.text.languages import ENGLISH

FULLTEXT, VECTOR, ENTITY, RERANK = "fulltext", "vector", "entity", "rerank"


class QueryEmbedding(NamedTuple):
    """The question as the index's model reads it."""

    vector: list[float]
    calibration: Calibration
    reads_language: bool  # whether the model reads the question's language
    model: ModelName
    english: "QueryEmbedding | None" = None  # by the English model, where the index has both

    def calibration_for(self, language: str) -> Calibration:
        if self.english and language == ENGLISH:
            return self.english.calibration
        return self.calibration


class Candidate(NamedTuple):
    """A passage that one retriever found."""

    score: float  # on that retriever's own scale
    moment: int
    passage_id: int
    note_id: int


class Cutoff(NamedTuple):
    """How much a retriever is to return."""

    depth: int
    per_note: bool  # each note's best passage only, so that one long note cannot fill the list

    def key(self, candidate: Candidate) -> int:
        return candidate.note_id if self.per_note else candidate.passage_id

    def best(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Keep the best by score; among equals the newer, and in a note the earlier passage."""
        chosen: dict[int, Candidate] = {}
        ordered = sorted(candidates, key=lambda each: (-each.score, -each.moment, each.passage_id))
        for candidate in ordered:
            chosen.setdefault(self.key(candidate), candidate)
            if len(chosen) == self.depth:
                break
        return list(chosen.values())


class Ranked(NamedTuple):
    """A note in the fused ranking, or without dedupe a passage. A stage makes changed copies."""

    key: int  # the id of that note or passage
    note_id: int
    moment: int
    shares: Mapping[str, float]  # of its reciprocal rank fusion, by retriever
    ranks: Mapping[str, int]
    candidates: Mapping[str, Candidate]
    passages: tuple[int, ...] = ()  # those that matched best
    features: Features = {}  # noqa: RUF012
    log_odds: float = 0  # that it is the note wanted
    confidence: float = 0  # that it is on the subject at all
    score: float = 0
    is_by_date: bool = False  # it was placed by its date, and is shown only at those passages
    replaces: tuple[int, ...] = ()
    steps: tuple[tuple[str, float], ...] = ()  # for --explain: each stage, and the log odds after

    @property
    def fused(self) -> float:
        return sum(self.shares.values())

    def after(self, stage: str, log_odds: float | None = None) -> "Ranked":
        """Record that a stage touched it, and perhaps gave it new odds."""
        log_odds = self.log_odds if log_odds is None else log_odds
        return self._replace(log_odds=log_odds, steps=(*self.steps, (stage, log_odds)))


def in_order(results: Iterable[Ranked]) -> list[Ranked]:
    """Sort by odds. Among equals the newer note wins."""
    return sorted(results, key=lambda result: (-round(result.log_odds, 6), -result.moment))


class Evidence(NamedTuple):
    """How well one passage matches the question."""

    stored: StoredPassage
    bm25: float  # as a share of the question's IDF
    coverage: float  # the share of the question that it holds, with its title and headings
    further_coverage: float  # without the weightiest word
    identifiers: float  # the part of its coverage that is whole identifiers
    proximity: float
    similarity: float | None


class Page:
    """One run of the ranking stages. Its size is fixed, so a short list starts a long one."""

    def __init__(self, size: int, cutoff: Cutoff, *, is_first: bool) -> None:
        self.size = size
        self.cutoff = cutoff
        self.is_first = is_first
        self.is_last = False
        self.rankings: dict[str, list[Candidate]] = {}  # by retriever
        self.keyword_ranking: list[Candidate] = []  # by BM25 alone
        self.keyword_matches: dict[int, list[Candidate]] = {}  # all of them, by note
        self.titled: set[int] = set()  # the notes whose title or alias is the whole query
        self.passage_bm25: Mapping[int, float] = {}
        self.note_bm25: Mapping[int, float] = {}
        self.note_similarity: dict[int, float] = {}  # the mean over each near note's passages
        self.entity_spellings: list[str] = []  # of the entities that the question names
        self.confidence: dict[int, float] = {}  # by passage
        self.successors: dict[int, int] = {}  # to show in place of superseded notes
        self.kinds: dict[int, str] = {}  # of the ranked notes
        self.results: list[Ranked] = []
        self.evidence: dict[int, Evidence] = {}  # by passage
        self.logits: dict[int, float] = {}  # the reranker's, by passage

    def evidence_in_order(self) -> list[Evidence]:
        return [self.evidence[passage] for each in self.results for passage in each.passages]

    def ranked_notes(self) -> set[int]:
        return {each.note_id for ranking in self.rankings.values() for each in ranking}


class Search:
    """The context of one search. Each stage reads what earlier ones left, and adds to it."""

    query: Query
    terms: Terms
    model_choice: Choice
    allowed: Selection  # by the filters and the exclusions
    selection: Selection  # and by the phrases
    page: Page

    def __init__(self, view: View, text: str, options: Options) -> None:
        self.view = view
        self.index = view.index
        self.config = view.corpus.config
        self.models = view.corpus.models
        self.notices = view.notices
        self.totals = view.index.totals()
        self.text = text
        self.options = options
        self.embedding: QueryEmbedding | None = None

        # Carried from page to page.
        self.ranked: set[int] = set()  # keys
        self.coverage_by_path: dict[str, float] = {}
        self.lowest_score = 1.0

    def weight(self, retriever: str) -> float:
        """Say how much the config lets a retriever count. One that works alone always does."""
        rankings = self.page.rankings
        if retriever not in rankings:
            return 0
        is_alone = len(rankings) == 1 or (retriever == FULLTEXT and VECTOR not in rankings)
        return self.config.weights.get(retriever, 1) or is_alone
