"""A sync tool's conflict copy ranks below its original, and is shown only for words that the original lacks."""

import os

from recall.analysis.conflicts import original_name
from recall.search.ranking.evidence import EvidenceByPassage
from recall.search.ranking.results import Result, in_order
from recall.search.tuning import Tuning
from recall.store import notes
from recall.store.index import Index


def below_originals(
    index: Index, results: list[Result], evidence: EvidenceByPassage, covered: dict[str, float], tuning: Tuning
) -> list[Result]:
    """`covered` gathers, from round to round, how much of the question each note holds."""
    paths = notes.paths(index, {result.note_id for result in results})
    values: dict[str, float] = {}
    for result in results:
        path = paths[result.note_id]
        values.setdefault(path, result.value)
        covered[path] = max(covered.get(path, 0), *(evidence[passage].coverage for passage in result.offers))
    kept = []
    for result in results:
        path = paths[result.note_id]
        folder, name = os.path.split(path)
        original = os.path.join(folder, original_name(name) or "")
        if (not covered.get(original) and covered[path]) or original not in covered:
            kept.append(result)
        elif covered[path] > covered[original]:
            factor = min(tuning.copy_value * values.get(original, result.value) / result.value, 1)
            kept.append(result.scaled("conflict copy", factor))
    return in_order(kept) if kept != results else results
