"""What a search says beside its hits: what it could not use, and what to try when it finds little."""

from collections.abc import Sequence
from pathlib import Path

from recall.config import Config
from recall.reporting import Notices, counted
from recall.results import Hit
from recall.search.options import Options
from recall.search.terms import Terms
from recall.store.selection import Criteria

_UNKNOWN_LISTED = 8


def of_missing_vectors(options: Options, pending: int, keywords_answered: bool, notices: Notices) -> None:
    notices.pending = pending
    if options.mode == "keyword" or notices.has("no_model"):
        return
    if pending:
        waiting = counted(pending, "passage")
        notices.add("pending", f"{waiting} still to embed; keywords stand in. `recall ingest` finishes that.")
    elif options.mode == "vector" and keywords_answered:
        notices.add("no_model", "No model is in use, so keywords answered. Set `model: auto`.")


def of_corrections(terms: Terms, notices: Notices) -> None:
    if terms.corrections:
        readings = ", ".join(f'"{nearest}" for "{word}"' for word, nearest in terms.corrections)
        notices.add("corrected", f"Also searched for {readings}, found in no note.")


def of_telling_words(terms: Terms, options: Options, notices: Notices) -> None:
    is_said = notices.has("weak", "no_results")  # those name them already
    if terms.telling and options.low_score_threshold > 0 and not is_said:
        listed = ", ".join(terms.telling[:_UNKNOWN_LISTED])
        notices.add("unknown_words", f"Found in no note: {listed}. These hits are about the rest of the question.")


def of_unread_language(language: str, model: str, notices: Notices) -> None:
    name = "this language" if language == "other" else language.capitalize()
    remedy = "Ask in English, or set `model: multilingual` and run `recall ingest`."
    notices.add("unread_language", f"The model {model} cannot read {name}, so only exact words could match. {remedy}")


def of_empty_corpus(config: Config, notices: Notices) -> None:
    from recall.sources.inventory import describe_empty_corpus

    notices.add("no_results", "No match so far." if notices.has("partial_index") else describe_empty_corpus(config))


def of_weak_result(
    hits: Sequence[Hit], unknown: Sequence[str], criteria: Criteria, options: Options, origin: Path, notices: Notices
) -> None:
    if options.low_score_threshold <= 0 or (hits and not hits[0].weak):
        return
    found = f"Only weak matches (best {hits[0].score:.2f})" if hits else "No match"
    whereabouts = "not be in your notes"
    if notices.has("hidden_superseded", "hidden_forgotten"):
        whereabouts = f"be in a hidden note, or {whereabouts}"
    sentences = [f"{found} in {origin}; it may {whereabouts}."]
    if unknown:
        sentences.append(f"Found in no note: {', '.join(unknown[:_UNKNOWN_LISTED])}.")
    advice = ["other words"]
    if any(criteria):
        advice.append("fewer filters")
    if options.min_score > 0:
        advice.append("a lower --min-score")
    if options.mode in ("keyword", "literal"):
        advice.append("--mode hybrid")
    sentences.append(f"Try {', '.join(advice)} or `recall recent`.")
    notices.add("weak" if hits else "no_results", " ".join(sentences))
