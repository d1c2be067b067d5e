"""Fits the weights that choose a snippet, and reports each set with that set left out of the fit.

    .venv/bin/python scripts/fit_windows.py SET_FOLDER...

A set holds corpus.jsonl and answers.jsonl, gzipped or not. An answer has `text`, `path`, `answer` (the note's exact
words) and perhaps `within` (a folder). Copy the last line into `SentenceFeatures` in search/weights.py.
"""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

import beir
import numpy as np

from recall import Filters, Progress, Recall
from recall.config.load import load_config
from recall.index.workspace import Access, Workspace
from recall.search import pipeline
from recall.search.options import Options
from recall.search.snippets.features import with_probabilities
from recall.search.snippets.windows import Segment, windows
from recall.search.weights import TUNING, SentenceFeatures

FITTED = SentenceFeatures._fields.index("boilerplate_section")  # the weights from there on are set by judgement
PENALTY = 0.002
STEPS = 600
SOFTENING = 0.7  # flatter chances choose better windows, since the likeliest sentence is wrong more often than not


class Example(NamedTuple):
    answer: str
    segments: list[Segment]
    features: np.ndarray  # of each sentence
    holds: np.ndarray  # whether it holds the answer, or most of it


def plain(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text).strip().casefold()


def examples_of(folder: Path, work: Path) -> list[Example]:
    """One for each question whose note is among the first five."""
    beir.write_notes(folder, work / "notes")
    (work / "corpus.yaml").write_text("sources: [notes]\nindex: index.db\n")
    Recall(work / "corpus.yaml").ingest()
    workspace = Workspace(load_config(work / "corpus.yaml"), Progress(), 0)
    examples = []
    for question in (row for row in beir.rows(folder, "answers") if not row.get("unanswered")):
        filters = Filters(path=question.get("within") or ())
        text = question["text"].replace('"', " ")
        for result in pipeline.search(workspace, text, filters, Options(top=5), Access(read_only=True)).results:
            if result.hit.path == str(work / "notes" / question["path"]):
                segments = {id(window.segment): window.segment for window in result.windows}
                examples.append(example_of(plain(question["answer"]), list(segments.values())))
    return examples


def example_of(answer: str, segments: list[Segment]) -> Example:
    words = answer.split()
    halves = (" ".join(words[: len(words) * 2 // 3 + 1]), " ".join(words[len(words) // 3 :]))
    texts = [plain(each.text[sentence.start : sentence.end]) for each in segments for sentence in each.sentences]
    holds = [answer in text for text in texts]
    if not any(holds):
        holds = [any(half in text for half in halves) for text in texts]
    features = [sentence.features for each in segments for sentence in each.sentences]
    return Example(answer, segments, np.array(features, float), np.array(holds))


def fit(sets: list[list[Example]]) -> np.ndarray:
    """Raises the probability of the sentences that hold the answer. Each set counts alike."""
    weights = np.array(TUNING.sentence)
    weights[:FITTED] = 0
    usable = [[example for example in examples if example.holds.any()] for examples in sets]
    for _ in range(STEPS):
        slope = sum(
            sum(_slope(weights, example.features, example.holds) for example in each) / len(each) for each in usable
        ) / len(usable)
        weights[:FITTED] += 0.7 * (slope - PENALTY * weights)[:FITTED]
    weights[:FITTED] *= SOFTENING
    return weights


def _slope(weights: np.ndarray, features: np.ndarray, holds: np.ndarray) -> np.ndarray:
    odds = np.exp(features @ weights)
    return (odds * holds / odds[holds].sum() - odds / odds.sum()) @ features


def shown(examples: list[Example], weights: np.ndarray) -> float:
    tuning = TUNING._replace(sentence=SentenceFeatures(*weights))
    found = 0
    for example in examples:
        segments = with_probabilities(example.segments, tuning.sentence)
        best = max(
            (window for each in segments for window in windows(each, tuning)), key=lambda window: window.probability
        )
        found += example.answer in plain(best.text)
    return found / len(examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/answers"), help="where notes and indexes are kept")
    given = parser.parse_args()
    measured = {folder.name: examples_of(folder, (given.work / folder.name).resolve()) for folder in given.sets}
    print("| set | questions | in what was read | left out of the fit | as shipped |\n|---|--:|--:|--:|--:|")
    for name, own in measured.items():
        others = [each for other, each in measured.items() if other != name]
        reachable = np.mean([example.holds.any() for example in own])
        figures = (reachable, shown(own, fit(others or [own])), shown(own, np.array(TUNING.sentence)))
        print(f"| {name} | {len(own)} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")
    print("\nFitted on all:", SentenceFeatures(*(round(float(value), 2) for value in fit(list(measured.values())))))


if __name__ == "__main__":
    main()
