"""Works out what a question asks of this index."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from recall.config import Config
from recall.records import Criteria
from recall.reporting import Notices
from recall.search.formulas import idf
from recall.search.query import constraints
from recall.search.query.expansion import Vocabulary, expand
from recall.search.query.parse import Query, parse_query
from recall.search.query.terms import Terms
from recall.search.tuning import Tuning
from recall.store import fulltext
from recall.store.index import Index, Totals
from recall.store.selection import Selection

_COUNTED_EXACTLY = 20_000


class Plan(NamedTuple):
    query: Query
    terms: Terms
    allowed: Selection  # by the filters and exclusions
    selection: Selection  # and by the phrases
    totals: Totals


def plan_query(
    index: Index,
    text: str,
    criteria: Criteria,
    config: Config,
    today: date,
    is_real_word: Callable[[str], bool],
    tuning: Tuning,
    notices: Notices,
) -> Plan:
    totals = index.totals()
    vocabulary = _vocabulary(index, is_real_word)
    query = parse_query(text, today, config.date_order, vocabulary.stemmers[0])
    allowed = constraints.without_exclusions(index, criteria, totals, query, notices)
    selection = constraints.with_phrases(index, allowed, query, notices)
    terms = expand(query, vocabulary, config.synonyms, tuning)
    # An estimate, which the keyword route replaces for the terms that it counts in full.
    selected_share = selection.passages / max(totals.passages, 1)
    estimates = {term.forms: idf(term.frequency * selected_share, selection.passages) for term in terms.all}
    return Plan(query, terms.with_idf(estimates), allowed, selection, totals)


def _vocabulary(index: Index, is_real_word: Callable[[str], bool]) -> Vocabulary:
    def nearest_word(word: str) -> str | None:
        from recall.search.query import spelling

        return spelling.nearest_word(index, word, is_real_word)

    return Vocabulary(index.stemmers(), lambda forms: fulltext.frequency(index, forms, _COUNTED_EXACTLY), nearest_word)
