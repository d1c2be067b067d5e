"""Chooses what to show of a result: one of its passages, and the stretch of that which matches."""

from collections.abc import Mapping
from typing import NamedTuple

from recall.analysis.markup import says_nothing
from recall.analysis.snippets import Match, Snippet, term_matches
from recall.analysis.words import fold, tokens
from recall.corpus.excerpts import snippet_of
from recall.graph.entities import mention_pattern
from recall.search.query.parse import Query
from recall.search.query.plan import Plan
from recall.search.ranking.evidence import Evidence, EvidenceByPassage, is_bare
from recall.search.ranking.results import Result
from recall.search.routes.candidates import ENTITY
from recall.search.tuning import Tuning
from recall.store import notes
from recall.store.index import Index
from recall.store.notes import StoredPassage


class Shown(NamedTuple):
    result: Result
    stored: StoredPassage
    snippet: Snippet
    appeal_by_line: Mapping[int, float]  # of the passages that were offered


def show(
    index: Index,
    result: Result,
    evidence: EvidenceByPassage,
    logits: Mapping[int, float],
    plan: Plan,
    spellings: list[str],
    tuning: Tuning,
) -> Shown:
    offered = [evidence[passage] for passage in result.offers]
    appeal = {passage: logits[passage] for passage in result.offers if passage in logits}
    appeal = appeal or appeals(offered, plan.query, tuning)
    if appeal:
        stored = evidence[max(appeal, key=appeal.__getitem__)].stored
    else:  # a successor that did not match by itself
        stored = notes.leading_passage(index, result.note_id, plan.allowed)
    matches = term_matches(stored.passage.text, stored.language, plan.terms.snippet_weights())
    if not matches and ENTITY in result.ranks:  # it may go by another of its names
        mentions = mention_pattern(spellings).finditer(stored.passage.text)
        matches = [Match(*mention.span(), mention[0], 1) for mention in mentions]
    by_line = {evidence[passage].stored.passage.line: value for passage, value in appeal.items()}
    return Shown(result, stored, snippet_of(stored.passage, matches), by_line)


def appeals(offered: list[Evidence], query: Query, tuning: Tuning) -> dict[int, float]:
    found = {each.stored.id: _appeal(each, query, tuning) for each in offered}
    # A near tie goes to a log's newest entry, which may overrule the others, and else to the top of the note.
    prose = [each.stored for each in offered if not is_bare(each.stored.passage)]
    if prose:
        favourite = max(prose, key=lambda stored: (stored.moment, -stored.id))
        found[favourite.id] += tuning.newest_entry_appeal
    return found


def _appeal(evidence: Evidence, query: Query, tuning: Tuning) -> float:
    passage = evidence.stored.passage
    appeal = evidence.coverage + (evidence.closeness or 0)
    appeal += tuning.own_words_appeal * evidence.own_coverage
    appeal += tuning.period_appeal * query.period_fit(evidence.stored.moment)
    own_heading = fold(passage.section.rpartition(" > ")[2])
    if own_heading in map(fold, tokens(query.text)):  # such as "Why", which is a stop word
        appeal += 1
    # Every passage of a note matches its title. The one to show says something itself.
    if passage.is_properties and not evidence.own_coverage:
        return appeal - (tuning.title_only_properties_penalty if evidence.coverage else tuning.properties_penalty)
    return appeal - tuning.bare_penalty * says_nothing(passage.text)
