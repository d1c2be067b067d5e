"""Narrows the filters' selection by the query's phrases and exclusions, so that they bind every route."""

from recall.analysis.words import is_unspaced, tokens
from recall.corpus import lookup
from recall.records import Criteria
from recall.reporting import Notices, counted
from recall.search.query.parse import Query
from recall.search.query.terms import word_forms
from recall.store import fulltext
from recall.store.index import Index, Totals
from recall.store.selection import EVERY_PASSAGE, Selection, only_passages, select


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
        if found := {row[0] for row in lookup.with_phrase(index, phrase, EVERY_PASSAGE)}:
            required = found if required is None else required & found
        else:
            notices.add("phrase_not_found", f'The phrase "{phrase}" is in no note; it was read as plain words.')
    return selection if required is None else only_passages(index, selection, list(required))


def _notes_with(index: Index, wording: str) -> list[int]:
    words = tokens(wording)
    if len(words) == 1 and not is_unspaced(words[0]):
        return fulltext.notes_matching(index, fulltext.any_of(word_forms(words[0], index.stemmers())))
    return [row[1] for row in lookup.with_phrase(index, wording, EVERY_PASSAGE)]
