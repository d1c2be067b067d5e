"""Narrows the filters' selection by the query's phrases and exclusions, so that they bind every route."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from recall.config import Config
from recall.errors import ModelError
from recall.models.catalog import ModelName
from recall.models.runner import Runner
from recall.notes import phrases
from recall.reporting import Notices, counted
from recall.search.formulas import idf
from recall.search.query import Query, parse_query
from recall.search.terms import Terms, Vocabulary, expand, word_forms
from recall.search.weights import Tuning
from recall.store import fulltext
from recall.store.index import Index, Totals
from recall.store.selection import EVERY_PASSAGE, Criteria, Selection, only_passages, select
from recall.text.analyzer import is_unspaced, tokens

_COUNTED_EXACTLY = 20_000

_RARE_FROM = 3  # pieces in the English model's vocabulary
_ENDINGS = ("ing", "ed", "ly", "s", "ion", "ive", "able", "al", "ize", "ise", "ment", "ness")
_MAX_WORDS = 20


def without_exclusions(index: Index, criteria: Criteria, totals: Totals, query: Query, notices: Notices) -> Selection:
    unwanted = {note for wording in query.excluded for note in _notes_with(index, wording)}
    if unwanted:
        # In a pasted command, such as rm -rf, the dash was not meant as syntax.
        listed = " ".join(f"-{wording}" for wording in query.excluded)
        message = f"{listed} left out {counted(len(unwanted), 'note')}. To search for a dash, put quotes around it."
        notices.add("excluded", message)
    return select(index, criteria, totals, unwanted)


def with_phrases(index: Index, selection: Selection, query: Query, notices: Notices) -> Selection:
    required: set[int] | None = None
    for phrase in dict.fromkeys(query.phrases):
        if found := {row[0] for row in phrases.with_phrase(index, phrase, EVERY_PASSAGE)}:
            required = found if required is None else required & found
        else:
            notices.add("phrase_not_found", f'The phrase "{phrase}" is in no note; it was read as plain words.')
    return selection if required is None else only_passages(index, selection, list(required))


def _notes_with(index: Index, wording: str) -> list[int]:
    words = tokens(wording)
    if len(words) == 1 and not is_unspaced(words[0]):
        return fulltext.notes_matching(index, fulltext.any_of(word_forms(words[0], index.stemmers())))
    return [row[1] for row in phrases.with_phrase(index, wording, EVERY_PASSAGE)]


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
    allowed = without_exclusions(index, criteria, totals, query, notices)
    selection = with_phrases(index, allowed, query, notices)
    terms = expand(query, vocabulary, config.synonyms, tuning)
    # An estimate, which the keyword route replaces for the terms that it counts in full.
    selected_share = selection.passages / max(totals.passages, 1)
    estimates = {term.forms: idf(term.frequency * selected_share, selection.passages) for term in terms.all}
    return Plan(query, terms.with_idf(estimates), allowed, selection, totals)


def _vocabulary(index: Index, is_real_word: Callable[[str], bool]) -> Vocabulary:
    def nearest_word(word: str) -> str | None:
        from recall.search import spelling

        return spelling.nearest_word(index, word, is_real_word)

    return Vocabulary(index.stemmers(), lambda forms: fulltext.frequency(index, forms, _COUNTED_EXACTLY), nearest_word)


def with_telling_words(plan: Plan, model: ModelName | None, runner: Runner) -> Plan:
    corrected = {word for word, _ in plan.terms.corrections}
    unknown = [word for word in plan.terms.unknown if word not in corrected][:_MAX_WORDS]
    if not unknown or plan.query.likely_language not in plan.totals.languages:
        return plan
    telling = {word for word in unknown if _is_name(word, plan.query.text)}
    uninflected = [word for word in unknown if word.isalpha() and not word.endswith(_ENDINGS)]
    if model == "english" and uninflected:
        with suppress(ModelError):
            pieces = runner.count_pieces("english", uninflected)
            telling.update(word for word, count in zip(uninflected, pieces, strict=True) if count >= _RARE_FROM)
    return plan._replace(terms=plan.terms._replace(telling=tuple(word for word in unknown if word in telling)))


def is_real_word(word: str, model: ModelName | None, runner: Runner) -> bool:
    """Whether the English model's vocabulary has it whole."""
    with suppress(ModelError):
        return model == "english" and runner.count_pieces("english", [word]) == [1]
    return False


def _is_name(word: str, question: str) -> bool:
    is_capitalised_on_purpose = word != word.lower() and not question.isupper() and not question.istitle()
    return is_capitalised_on_purpose and not (question.startswith(word) and word.istitle())
