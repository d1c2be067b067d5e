"""The graph route: the notes about the entities that a question names."""

import math
from collections import defaultdict

from recall.analysis.languages import STOP_WORDS
from recall.analysis.words import analyze, is_unspaced, name_key, tokens
from recall.corpus.context import Context
from recall.graph import entities
from recall.graph.entities import LINKS_TO, MENTIONS, OWN_PAGE, RECURRING
from recall.search.formulas import idf
from recall.search.query.parse import Query
from recall.search.routes.candidates import Candidate, Reach
from recall.store import graph, notes
from recall.store.selection import Selection

_STRENGTH = {OWN_PAGE: 2.0, LINKS_TO: 1.2, MENTIONS: 1.0}
_LONGEST_NAME = 5  # words
_LONGEST_UNSPACED_NAME = 10
_MOST_ENTITIES = 4
_PASSAGES_READ = 200


class EntityRoute:
    def __init__(self, context: Context, query: Query) -> None:
        self._context = context
        keys = graph.known_keys(context.index, _possible_names(query.text), RECURRING)
        longest = [key for key in keys if not any(key != other and _is_inside(key, other) for other in keys)]
        self._keys = sorted(longest, key=lambda key: (-len(key), key))[:_MOST_ENTITIES]
        self.spellings: list[str] = []

    def named_terms(self) -> set[str]:
        """The terms of the question that the entities account for."""
        return {
            term
            for key in self._keys
            for language in self._context.languages
            for term in analyze(key, language).split()
        }

    def rank(self, selection: Selection, reach: Reach, keyword: dict[int, Candidate]) -> list[Candidate]:
        """`keyword` holds each note's best keyword match, which decides among the many notes that tie."""
        context = self._context
        scores: dict[int, float] = defaultdict(float)
        passages: dict[int, int] = {}
        for key in self._keys:
            known = entities.resolve(context, key)
            self.spellings += known.spellings
            ties = entities.ties(context, known, selection, _PASSAGES_READ)
            for note, tie in ties.items():
                scores[note] += _STRENGTH[tie.relation] * idf(len(ties), selection.notes)
                if tie.passage_id:
                    passages.setdefault(note, tie.passage_id)
        moments = notes.moments(context.index, scores)
        for note in scores.keys() & keyword.keys():
            scores[note] += math.tanh(keyword[note].score / 50) / 10
            passages[note] = keyword[note].passage_id
        best = sorted(scores, key=lambda note: (-scores[note], -moments[note]))[: reach.depth]
        for note in best:
            if note not in passages:
                passages[note] = notes.leading_passage(context.index, note, selection).id
        return [Candidate(scores[note], moments[note], passages[note], note) for note in best]


def _is_inside(key: str, other: str) -> bool:
    return key in other if is_unspaced(key) else f" {key} " in f" {other} "


def _possible_names(text: str) -> set[str]:
    words = [name_key(word).removesuffix("'s") for word in tokens(text)[:60]]
    names = {" ".join(words[start : start + n]) for start in range(len(words)) for n in range(1, _LONGEST_NAME + 1)}
    for run in filter(is_unspaced, words):
        names |= {
            run[start : start + n] for start in range(min(len(run), 100)) for n in range(2, _LONGEST_UNSPACED_NAME + 1)
        }
    return {name for name in names if not STOP_WORDS["english"].issuperset(name.split())}
