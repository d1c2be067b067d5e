"""What a search says beside its hits: what it could not use, and what to try if it finds little."""

from collections.abc import Sequence

from recall.index.model_choice import pending_passages
from recall.models.catalog import label
from recall.notes.view import View
from recall.reporting import counted
from recall.results import Hit
from recall.search.options import Options
from recall.search.state import FULLTEXT, Search

_UNKNOWN_LISTED = 8


def report(search: Search, hits: Sequence[Hit]) -> None:
    """Add the notices about a finished search."""
    embedding = search.embedding
    is_weak = not hits or hits[0].weak
    names = [
        name for name in search.terms.unknown_names if name not in dict(search.terms.corrections)
    ]
    search.notices.matching = sum(
        not search.view.is_hidden(note) for note in search.page.keyword_matches
    )
    _report_missing_vectors(search, hits)
    if search.terms.wants_decisions:
        message = "`recall decisions` with --since and --until lists the marked ones of a time."
        search.notices.add("see_decisions", message)
    if search.options.mode != "vector" or not embedding:
        _report_corrections(search)
    if not search.totals.notes:
        _report_empty_corpus(search)
    elif is_weak and embedding and not embedding.reads_language:
        _report_unread_language(search, label(embedding.model))
    elif is_weak:
        report_weak(search.view, hits, search.terms.unknown, search.options)
    elif names and search.options.low_score_threshold > 0:
        listed = ", ".join(names[:_UNKNOWN_LISTED])
        message = f"Found in no note: {listed}. These hits are about the rest of the question."
        search.notices.add("unknown_words", message)


def _report_missing_vectors(search: Search, hits: Sequence[Hit]) -> None:
    notices, mode = search.notices, search.options.mode
    notices.pending = pending_passages(search.index, search.model_choice)
    if mode == "keyword" or notices.has("no_model"):
        return
    if notices.pending:
        waiting = counted(notices.pending, "passage")
        message = f"{waiting} still to embed; keywords stand in. `recall ingest` finishes that."
        notices.add("pending", message)
    elif mode == "vector" and any(hit.ranks[FULLTEXT] for hit in hits):
        notices.add("no_model", "No model is in use, so keywords answered. Set `model: auto`.")


def _report_corrections(search: Search) -> None:
    pairs = [f'"{nearest}" for "{word}"' for word, nearest in search.terms.corrections]
    if pairs:
        search.notices.add("corrected", f"Also searched for {', '.join(pairs)}, found in no note.")


def _report_empty_corpus(search: Search) -> None:
    from recall.sources.inventory import describe_empty_corpus

    if search.index.last_sync():
        search.notices.add("no_results", describe_empty_corpus(search.config))
    else:
        search.notices.add("no_results", "No match so far.")


def _report_unread_language(search: Search, model: str) -> None:
    language = search.query.likely_language
    name = "this language" if language == "other" else language.capitalize()
    cause = f"The model {model} cannot read {name}, so only exact words could match."
    remedy = "Ask in English, or set `model: multilingual` and run `recall ingest`."
    search.notices.add("unread_language", f"{cause} {remedy}")


def report_weak(view: View, hits: Sequence[Hit], unknown: Sequence[str], options: Options) -> None:
    """Say that nothing good was found, and what to try."""
    if options.low_score_threshold <= 0:
        return
    found = f"Only weak matches (best {hits[0].score:.2f})" if hits else "No match"
    place = "not be in your notes"
    if view.notices.hidden:
        place = f"be in a hidden note, or {place}"
    sentences = [f"{found} in {view.corpus.config.origin}; it may {place}."]
    if unknown:
        sentences.append(f"Found in no note: {', '.join(unknown[:_UNKNOWN_LISTED])}.")
    advice = ["other words"]
    if any(view.criteria):
        advice.append("fewer filters")
    if options.min_score > 0:
        advice.append("a lower --min-score")
    if options.mode in ("keyword", "literal"):
        advice.append("--mode hybrid")
    sentences.append(f"Try {', '.join(advice)} or `recall recent`.")
    view.notices.add("weak" if hits else "no_results", " ".join(sentences))
