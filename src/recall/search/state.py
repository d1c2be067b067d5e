"""What the stages of one search share."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from recall.index.model_choice import Choice
from recall.models.calibration import Calibration
from recall.models.catalog import ModelName
from recall.notes.view import View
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
    language_fit: float  # how well the model reads the question's language, from 0 to 1
    model: ModelName
    english: "QueryEmbedding | None" = None  # by the English model, where the index has both

    @property
    def reads_language(self) -> bool:
        return self.language_fit > 0.5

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
    shares: Mapping[str, float]  # of its value, by retriever
    ranks: Mapping[str, int]
    candidates: Mapping[str, Candidate]
    passages: tuple[int, ...] = ()  # those that matched best
    is_by_date: bool = False  # it was placed by its date, and is shown only at those passages
    confidence: float = 0
    score: float = 0
    replaces: tuple[int, ...] = ()
    steps: tuple[dict[str, Any], ...] = ()  # for --explain

    @property
    def value(self) -> float:
        return sum(self.shares.values())

    def after(
        self, stage: str, shares: Mapping[str, float] | None = None, **details: Any
    ) -> "Ranked":
        """Record that a stage touched it, and perhaps gave it new shares."""
        shares = self.shares if shares is None else shares
        step = {"stage": stage, "value": sum(shares.values()), **details}
        return self._replace(shares=shares, steps=(*self.steps, step))

    def scaled(self, stage: str, factor: float, **details: Any) -> "Ranked":
        shares = {name: share * factor for name, share in self.shares.items()}
        return self.after(stage, shares, factor=factor, **details)


def in_order(results: Iterable[Ranked]) -> list[Ranked]:
    """Sort by value. Among equals the newer note wins."""
    return sorted(results, key=lambda result: (-round(result.value, 9), -result.moment))


class Evidence(NamedTuple):
    """How well one passage matches the question."""

    stored: StoredPassage
    coverage: float  # the share of the question that it holds, with its title and headings
    similarity: float | None
    confidence: float
    confidence_as_meant: float  # if each corrected word is what was meant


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
        self.unembedded: set[int] = set()  # keyword matches that have no vector yet
        self.entity_spellings: list[str] = []  # of the entities that the question names
        self.entity_share = 0.0  # of the question, that names an entity
        self.successors: dict[int, int] = {}  # to show in place of superseded notes
        self.signals: dict[str, float] = {}
        self.weights: dict[str, float] = {}  # by retriever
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
        self.tuning = options.tuning
        self.embedding: QueryEmbedding | None = None

        # Carried from page to page.
        self.ranked: set[int] = set()  # keys
        self.coverage_by_path: dict[str, float] = {}
        self.lowest_score = 1.0
