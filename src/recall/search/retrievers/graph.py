"""Graph retrieval: the notes about the entities that a question names."""

from collections import defaultdict

from recall.notes import entities
from recall.notes.entities import OWN_PAGE, RECURRING, ResolvedEntity
from recall.search.formulas import idf
from recall.search.retrievers.keyword import passages_of_the_period
from recall.search.state import ENTITY, Candidate, Search
from recall.store import graph, notes
from recall.store.index import Index
from recall.text.analyzer import is_unspaced, name_key, tokens
from recall.text.lang import ANY

_LONGEST_NAME = 5  # words
_LONGEST_UNSPACED_NAME = 10
_MAX_WORDS = 60
_MAX_CHARACTERS = 100  # of an unspaced run
_MAX_ENTITIES = 4
_PASSAGES_READ = 200


def named_entities(index: Index, text: str) -> dict[str, ResolvedEntity]:
    """By the name that the question uses.

    Where one name is part of another, the longer is meant.
    """
    keys = graph.known_keys(index, _possible_names(text), RECURRING)
    longest = [
        key for key in keys if not any(key != other and _is_inside(key, other) for other in keys)
    ]
    longest.sort(key=lambda key: (-len(key), key))
    return {key: entities.resolve(index, key) for key in longest[:_MAX_ENTITIES]}


def retrieve(search: Search) -> None:
    """Rank the notes about the entities that the question names."""
    page = search.page
    if search.options.mode != "hybrid" or passages_of_the_period(search, page.cutoff):
        return
    named = named_entities(search.index, search.query.text)
    page.rankings[ENTITY] = _rank(search, list(named.values()))
    page.entity_spellings = [each for entity in named.values() for each in entity.spellings]


def _rank(search: Search, named: list[ResolvedEntity]) -> list[Candidate]:
    """Score a note by the IDF of its entities. Among equals, an entity's own page is first."""
    index, selection = search.index, search.selection
    own_pages = set()
    scores: dict[int, float] = defaultdict(float)
    passages: dict[int, int] = {}
    for entity in named:
        links = entities.entity_links(index, entity, selection, _PASSAGES_READ)
        for note, link in links.items():
            scores[note] += idf(len(links), selection.notes)
            if link.relation == OWN_PAGE:
                own_pages.add(note)
            if link.passage_id:
                passages.setdefault(note, link.passage_id)

    by_keywords = {each.note_id: each for each in reversed(search.page.keyword_ranking)}
    for note in scores.keys() & by_keywords.keys():
        passages[note] = by_keywords[note].passage_id

    moments = notes.moments(index, scores)
    bm25 = search.page.note_bm25
    ordered = sorted(
        scores,
        key=lambda note: (scores[note], note in own_pages, bm25.get(note, 0), moments[note]),
        reverse=True,
    )
    candidates = []
    for note in ordered[: search.page.cutoff.depth]:
        passage = passages.get(note) or notes.leading_passage(index, note, selection).id
        candidates.append(Candidate(scores[note], moments[note], passage, note))
    return candidates


def _is_inside(key: str, other: str) -> bool:
    return key in other if is_unspaced(key) else f" {key} " in f" {other} "


def _possible_names(text: str) -> set[str]:
    words = [name_key(word).removesuffix("'s") for word in tokens(text)[:_MAX_WORDS]]
    names: set[str] = set()
    for start, word in enumerate(words):
        names.update(
            " ".join(words[start : start + length]) for length in range(1, _LONGEST_NAME + 1)
        )
        for offset in range(min(len(word), _MAX_CHARACTERS)) if is_unspaced(word) else ():
            names.update(
                word[offset : offset + length] for length in range(2, _LONGEST_UNSPACED_NAME + 1)
            )
    return {name for name in names if not ANY.stop_words.issuperset(name.split())}
