"""Fits the coefficients that weigh keywords against vectors, and reports each set with that set left out of the fit.

    .venv/bin/python scripts/fit_fusion.py SET_FOLDER...

Each question is searched at a few fixed odds of keywords against vectors. The fit then looks for the coefficients
whose odds give the best nDCG@10, averaged over the sets. Copy the last line into `FusionWeights` in search/weights.py.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from benchmark_quality import Bench, evenly, ndcg

from recall import Filters, Progress
from recall.config.load import load_config
from recall.index.workspace import Access, Workspace
from recall.search import pipeline
from recall.search.options import Options
from recall.search.weights import TUNING, FusionWeights

LOG_ODDS = np.array([-4, -2, -1, -0.3, 0.3, 1, 2, 4])
BLUR = 0.4  # in log odds; it keeps the fit from chasing single questions
SHRINKAGE = 5e-5  # keeps a coefficient small unless it earns its size
NOT_FITTED = ("identifiers",)
OPTIONS = Options(explain=True)


class Measured(NamedTuple):
    signals: np.ndarray  # a row for each question: 1, then the signals in the order of `FusionWeights`
    outcomes: np.ndarray  # and its nDCG at each of LOG_ODDS


def measure(bench: Bench, questions: list[dict]) -> Measured:
    workspace = Workspace(load_config(bench.recall.corpus), Progress(), keep_warm=0)
    signals, outcomes = [], []
    for question in questions:
        text = question["text"].replace('"', " ")
        filters = Filters(path=question.get("within") or ())
        row = []
        for log_odds in LOG_ODDS:
            fixed = FusionWeights(float(log_odds), *[0] * (len(FusionWeights._fields) - 1))
            options = OPTIONS._replace(tuning=TUNING._replace(fusion=fixed))
            found = pipeline.search(workspace, text, filters, options, Access(read_only=True))
            hits = [each.hit for each in found.results]
            row.append(ndcg([bench.name_of(hit) for hit in hits], bench.gains[question["_id"]]))
        if hits:
            signals.append([1, *(hits[0].explain["signals"][name] for name in FusionWeights._fields[1:])])
            outcomes.append(row)
    return Measured(np.array(signals, dtype=float), np.array(outcomes))


def quality(measured: Measured, coefficients: np.ndarray) -> float:
    """The mean nDCG, read off between the odds that were tried."""
    chosen = np.clip(measured.signals @ coefficients, LOG_ODDS[0], LOG_ODDS[-1])
    nearness = np.exp(-(((chosen[:, None] - LOG_ODDS) / BLUR) ** 2) / 2)
    return float(np.mean((nearness * measured.outcomes).sum(axis=1) / nearness.sum(axis=1)))


def fit(sets: list[Measured]) -> np.ndarray:
    """Coordinate ascent from nought, so that no fit starts from what another has seen."""

    def worth(coefficients: np.ndarray) -> float:
        return np.mean([quality(each, coefficients) for each in sets]) - SHRINKAGE * coefficients @ coefficients

    best = np.array([getattr(TUNING.fusion, name) if name in NOT_FITTED else 0.0 for name in FusionWeights._fields])
    axes = [axis for axis, name in zip(np.eye(len(best)), FusionWeights._fields, strict=True) if name not in NOT_FITTED]
    # A signal moves together with the bias, so that the typical question's odds stay as they are.
    typical = np.mean([each.signals.mean(axis=0) for each in sets], axis=0)
    directions = [axes[0], *(axis - axes[0] * (typical @ axis) for axis in axes[1:])]
    for step in (1, 0.5, 0.2, 0.1):
        while True:
            moved = max((best + sign * step * direction for direction in directions for sign in (1, -1)), key=worth)
            if worth(moved) <= worth(best):
                break
            best = moved
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--multilingual", action="append", default=[], help="a set that needs that model")
    parser.add_argument("--most", type=int, default=300, help="questions of each set, evenly spaced")
    parser.add_argument("--work", type=Path, default=Path("build/quality"), help="where notes and indexes are kept")
    given = parser.parse_args()
    measured = {}
    for folder in given.sets:
        model = "multilingual" if folder.name in given.multilingual else "auto"
        bench = Bench(folder, (given.work / folder.name).resolve(), model)
        measured[folder.name] = measure(bench, evenly(bench.questions, given.most))
    print("| set | questions | equal weights | left out of the fit | as shipped |\n|---|--:|--:|--:|--:|")
    for name, own in measured.items():
        others = [each for other, each in measured.items() if other != name]
        candidates = (np.zeros(len(FusionWeights._fields)), fit(others or [own]), np.array(TUNING.fusion))
        figures = " | ".join(f"{quality(own, coefficients):.3f}" for coefficients in candidates)
        print(f"| {name} | {len(own.outcomes)} | {figures} |")
    print("\nFitted on all:", FusionWeights(*(round(float(value), 1) for value in fit(list(measured.values())))))


if __name__ == "__main__":
    main()
