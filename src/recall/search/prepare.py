"""The stages that work out what a question asks of this index."""

from contextlib import suppress

from recall.errors import ModelError
from recall.index import model_choice
from recall.notes import phrases
from recall.reporting import counted
from recall.search.formulas import idf
from recall.search.query import parse_query
from recall.search.state import Search
from recall.search.terms import Forms, Vocabulary, expand, word_forms
from recall.store import fulltext
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE, only_passages, select
from recall.text.analyzer import is_unspaced, tokens
from recall.text.dates import today

_COUNTED_EXACTLY = 20_000
_MAX_WORDS = 20


def parse(search: Search) -> None:
    """Read the query's syntax, language and time."""
    usual_language = search.index.stemmers()[0]
    search.query = parse_query(search.text, today(), search.config.date_order, usual_language)
    search.model_choice = model_choice.read_choice(search.view.corpus)


def select_passages(search: Search) -> None:
    """Narrow the filters by the query's exclusions and phrases, which bind every retriever."""
    index, query = search.index, search.query
    unwanted = {note for wording in query.excluded for note in _notes_with(index, wording)}
    if unwanted:
        # In a pasted command, such as rm -rf, the dash was not meant as syntax.
        listed = " ".join(f"-{wording}" for wording in query.excluded)
        left_out = f"{listed} left out {counted(len(unwanted), 'note')}"
        search.notices.add("excluded", f"{left_out}. To search for a dash, put quotes around it.")
    search.allowed = select(index, search.view.criteria, search.totals, unwanted)

    search.selection = search.allowed
    for phrase in dict.fromkeys(query.phrases):
        holding = [row.id for row in phrases.with_phrase(index, phrase, EVERY_PASSAGE)]
        if holding:
            search.selection = only_passages(index, search.selection, holding)
        else:
            message = f'The phrase "{phrase}" is in no note; it was read as plain words.'
            search.notices.add("phrase_not_found", message)


def _notes_with(index: Index, wording: str) -> list[int]:
    words = tokens(wording)
    if len(words) == 1 and not is_unspaced(words[0]):
        forms = word_forms(words[0], index.stemmers())
        return fulltext.notes_matching(index, fulltext.any_of(forms))
    return [row.note_id for row in phrases.with_phrase(index, wording, EVERY_PASSAGE)]


def expand_terms(search: Search) -> None:
    """Turn the query's words into terms, each with an estimate of its IDF."""

    def frequency(forms: Forms) -> int:
        return fulltext.frequency(search.index, forms, _COUNTED_EXACTLY)

    def nearest_word(word: str) -> str | None:
        from recall.search import spelling

        return spelling.nearest_word(search.index, word, lambda each: _is_real_word(search, each))

    vocabulary = Vocabulary(search.index.stemmers(), frequency, nearest_word)
    terms = expand(search.query, vocabulary, search.config.synonyms)
    selected = search.selection.passages
    selected_share = selected / max(search.totals.passages, 1)
    estimates = {term.forms: idf(term.frequency * selected_share, selected) for term in terms.all}
    search.terms = terms.with_idf(estimates)


def _is_real_word(search: Search, word: str) -> bool:
    """Tell whether the English model's vocabulary has the word whole."""
    model = model_choice.usable_model(search.model_choice)
    if search.options.mode == "keyword" or not model or model.name != "english":
        return False
    with suppress(ModelError):
        return search.models.count_english_tokens([word]) == [1]
    return False


def mark_unknown_names(search: Search) -> None:
    """Of the words that no note holds, mark the names. The rest may be paraphrase."""
    terms, query = search.terms, search.query
    if search.options.is_statement:
        search.query = query._replace(direction=0)
    elif query.likely_language in search.totals.languages:
        names = tuple(word for word in terms.unknown[:_MAX_WORDS] if _is_name(word, query.text))
        search.terms = terms._replace(unknown_names=names)


def _is_name(word: str, question: str) -> bool:
    if word == word.lower() or question.isupper() or question.istitle():
        return False
    return not (question.startswith(word) and word.istitle())
