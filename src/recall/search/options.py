"""How a search is to be run, and what it says when it finds little."""

from typing import NamedTuple

from recall.corpus.context import Context
from recall.records import Hit, Mode, Notice, Results


class Options(NamedTuple):
    mode: Mode
    top: int
    dedupe: bool
    rerank: bool
    low_score_threshold: float
    min_score: float


def requery_hint(context: Context, options: Options, hits: Results[Hit], unknown_words: list[str]) -> list[Notice]:
    if options.low_score_threshold <= 0 or (hits and not hits[0].weak):
        return []
    if not context.totals.notes and options.mode != "literal":
        message = f"There are no notes in {context.config.origin}. Check the path; `recall doctor` tells more."
        return [Notice("no_results", message)]
    found = f"Only weak matches (best {hits[0].score:.2f})" if hits else "No match"
    unknown = f" Found in no note: {', '.join(unknown_words[:8])}." if unknown_words else ""
    advice = ["other words"]
    if any(context.criteria):
        advice.append("fewer filters")
    if options.min_score > 0:
        advice.append("a lower --min-score")
    if options.mode in ("keyword", "literal"):
        advice.append("--mode hybrid")
    whereabouts = "be in a hidden note, or not be in your notes" if hits.hidden else "not be in your notes"
    verdict = f"{found} in {context.config.origin}; it may {whereabouts}."
    message = f"{verdict}{unknown} Try {', '.join(advice)} or `recall recent`."
    return [Notice("weak" if hits else "no_results", message)]
