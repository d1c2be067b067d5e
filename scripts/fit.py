"""Fits every weight of the ranking, and writes them to src/recall/search/weights.json.

    .venv/bin/python scripts/fit.py DATA_FOLDER

DATA_FOLDER holds the sets that docs/benchmarks.md describes. The same sets give the same file.
The script prints each model's figures on examples that were left out of its fit, and what dropping
each feature costs them. A feature that costs no left-out set a standard error should go.
"""

import argparse
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import fit_examples as examples
from benchmark_quality import evenly
from fit_examples import DataSet, Question
from fitting import Example, Table

from recall.search import linear

TODAY = "2026-12-01"  # "last year" in a question must not move
WITH_ANSWERS = ("decisions", "locomo")
# Each of these is also asked the questions of two sets on other subjects.
UNRELATED = {
    "decisions": ("locomo", "xquad-en"),
    "locomo": ("scifact", "xquad-en"),
    "vault-logseq": ("locomo", "scifact"),
    "scifact": ("locomo", "vault-logseq"),
    "xquad-en": ("locomo", "vault-logseq"),
}
# These have no such set in their language. Their last questions are off the topic of their first notes.
ENCYCLOPEDIC = ("xquad-es", "xquad-zh", "jsquad-ja", "xquad-es-on-en", "xquad-mixed")
SAMPLES = (10, 40)  # notes; confidence must hold for a new user's few notes too
OFF_TOPIC = 100  # questions for each corpus

# The labelled sets hold no identifiers, aliases, sessions, properties or logs to fit these on.
BY_HAND = {
    "note": {"identifiers": 8, "graph": 2, "decision_record": 2, "talk": -1.5, "work": -2},
    "sentence": {"all_words": 3, "period": 3, "properties": -1, "prompt": 0.5, "work": -2},
}


def confidence_examples(sets: dict[str, DataSet], mode: str) -> Iterator[Example]:
    for name, data in sets.items():
        off_topic: list[Question] = data.every_question[-len(data.every_question) // 4 :]
        corpora = [data.sample(size) for size in SAMPLES]
        if name in UNRELATED:
            off_topic = [each for other in UNRELATED[name] for each in evenly(sets[other].questions, OFF_TOPIC // 2)]
            corpora = [corpora[0], data]
        for corpus in corpora:
            yield from examples.confidence_examples(corpus, evenly(off_topic, OFF_TOPIC), mode)


def fit(name: str, found: Iterable[Example]) -> dict:
    """Fit one model, put it to use for the models that follow, and report on it."""
    table = Table(found, BY_HAND.get(name, {}))
    weights = linear.all_weights()[name] = table.fitted()
    losses, firsts = table.left_out(table.names)
    report = {"examples": len(table.examples), "first_is_right": table.by_set(firsts), "log_loss": table.by_set(losses)}
    print(f"\n{name}, left out of the fit: {json.dumps(report)}")
    for feature in table.names:
        errors, data_set = table.cost_of_dropping(feature, losses)
        print(
            f"  {feature:20}{weights[feature]:7.2f}   dropping it costs {data_set} {errors} standard errors", flush=True
        )
    return report


def digest_of(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/fit"), help="where notes and indexes are kept")
    given = parser.parse_args()
    os.environ["RECALL_NOW"] = TODAY
    sets = {name: DataSet(given.data / name, given.work.resolve()) for name in (*UNRELATED, *ENCYCLOPEDIC)}
    answered = [sets[name] for name in WITH_ANSWERS]

    weights = linear.all_weights()
    with closing(examples.SavedModels(given.work / "models")) as models:
        sources = {
            "note": (each for data in sets.values() for each in examples.note_examples(data)),
            "confidence": confidence_examples(sets, "hybrid"),
            "confidence_by_words": confidence_examples(sets, "keyword"),
            "sentence": (each for data in answered for each in examples.sentence_examples(data)),
            "window": (each for data in answered for each in examples.window_examples(data, models)),
            "answer": (each for data in answered for each in examples.answer_examples(data, models, with_reader=True)),
            "answer_without_reader": (
                each for data in answered for each in examples.answer_examples(data, models, with_reader=False)
            ),
        }
        # No fit may depend on the file that is being replaced.
        weights.clear()
        weights.update({name: defaultdict(float) for name in sources})
        reports = {name: fit(name, found) for name, found in sources.items()}

    record = {
        "weights": weights,
        "set_by_hand": {name: list(features) for name, features in BY_HAND.items()},
        "left_out": reports,
        "data_sets": {name: digest_of(given.data / name) for name in sets},
    }
    linear.WEIGHTS_FILE.write_text(json.dumps(record, indent=2) + "\n")


if __name__ == "__main__":
    main()
