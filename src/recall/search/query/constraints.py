"""Narrows the filters' selection by the query's phrases and exclusions, so that they bind every route."""

from recall.analysis.words import is_unspaced, tokens
from recall.corpus import lookup
from recall.corpus.context import Context
from recall.records import Notice
from recall.reporting import counted
from recall.search.query.parse import Query
from recall.search.query.terms import word_forms
from recall.store import fulltext
from recall.store.selection import Selection, everything, only_passages, select


def without_exclusions(context: Context, query: Query) -> Selection:
    unwanted = {note for wording in query.excluded for note in _notes_with(context, wording)}
    if not unwanted:
        return context.selection
    # In a pasted command, such as rm -rf, the dash was not meant as syntax.
    listed = " ".join(f"-{wording}" for wording in query.excluded)
    message = f"{listed} left out {counted(len(unwanted), 'note')}. To search for a dash, put quotes around it."
    context.notices.append(Notice("excluded", message))
    return select(context.index, context.criteria, context.totals, unwanted)


def with_phrases(context: Context, query: Query, selection: Selection) -> Selection:
    required: set[int] | None = None
    for phrase in dict.fromkeys(query.phrases):
        if found := {row[0] for row in lookup.with_phrase(context, phrase, everything(context.totals))}:
            required = found if required is None else required & found
        else:
            message = f'The phrase "{phrase}" is in no note; it was read as plain words.'
            context.notices.append(Notice("phrase_not_found", message))
    return selection if required is None else only_passages(context.index, selection, list(required))


def _notes_with(context: Context, wording: str) -> list[int]:
    words = tokens(wording)
    if len(words) == 1 and not is_unspaced(words[0]):
        return fulltext.notes_matching(context.index, fulltext.any_of(word_forms(words[0], context.languages)))
    return [row[1] for row in lookup.with_phrase(context, wording, everything(context.totals))]
