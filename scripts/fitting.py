"""Fits a linear model that chooses among rivals, and tests it on examples left out of the fit."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

PRIOR_SPREAD = 2  # the standard deviation of a weight, before any example is seen
STEPS = 25  # of Newton's method


class Example(NamedTuple):
    """One choice. A yes or no is a choice between the features and nothing."""

    data_set: str
    fold: str  # examples of one fold are left out together
    rivals: list[dict[str, float]]
    right: list[bool]
    weight: float = 1


def yes_or_no(data_set: str, fold: str, features: dict[str, float], is_yes: bool, weight: float = 1) -> Example:
    return Example(data_set, fold, [features, dict.fromkeys(features, 0)], [is_yes, not is_yes], weight)


class Table:
    """Examples as arrays, with a row for each rival. Each data set counts alike."""

    def __init__(self, examples: Iterable[Example], by_hand: Mapping[str, float]) -> None:
        self.examples = [example for example in examples if any(example.right)]
        self.by_hand = dict(by_hand)
        self.names = [name for name in self.examples[0].rivals[0] if name not in by_hand]
        rows = [rival for example in self.examples for rival in example.rivals]
        self.values = np.array([[row[name] for name in self.names] for row in rows], float)
        self.offsets = np.array([sum(row[name] * by_hand[name] for name in by_hand) for row in rows], float)
        self.right = np.array([right for example in self.examples for right in example.right])
        sizes = [len(example.rivals) for example in self.examples]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        self.sets = np.array([example.data_set for example in self.examples])
        self.folds = np.array([example.fold for example in self.examples])
        totals: Counter[str] = Counter()
        for example in self.examples:
            totals[example.data_set] += example.weight
        self.weights = np.array([example.weight / totals[example.data_set] for example in self.examples])

    def fitted(self) -> dict[str, float]:
        weights = self._fit(self.names, np.full(len(self.examples), True))
        return {name: round(float(weight), 2) for name, weight in zip(self.names, weights, strict=True)} | self.by_hand

    def left_out(self, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each example, by a fit without its fold: the log loss, and whether the first choice is right."""
        losses, firsts = np.zeros(len(self.examples)), np.zeros(len(self.examples))
        for fold in sorted(set(self.folds)):
            is_left_out = self.folds == fold
            probabilities = self._probabilities(self._fit(names, ~is_left_out))
            losses[is_left_out] = -np.log(self._sums(probabilities * self.right))[is_left_out]
            best_right = np.maximum.reduceat(probabilities * self.right, self.starts)
            best_wrong = np.maximum.reduceat(probabilities * ~self.right, self.starts)
            firsts[is_left_out] = (best_right > best_wrong)[is_left_out]
        return losses, firsts

    def by_set(self, figures: np.ndarray) -> dict[str, float]:
        return {
            str(name): round(float(np.average(figures[self.sets == name], weights=self.weights[self.sets == name])), 3)
            for name in sorted(set(self.sets))
        }

    def cost_of_dropping(self, name: str, losses: np.ndarray) -> tuple[float, str]:
        """What the left-out set that gains most by a feature loses without it, in standard errors; and that set."""
        changes = self.left_out([other for other in self.names if other != name])[0] - losses
        costs = []
        for data_set in sorted(set(self.sets)):
            own = changes[self.sets == data_set]
            costs.append((own.mean(), own.std() / len(own) ** 0.5, str(data_set)))
        cost, error, data_set = max(costs)
        return round(float(cost / (error + 1e-9)), 1), data_set

    def _fit(self, names: Sequence[str], is_used: np.ndarray) -> np.ndarray:
        """Raise the probability of the right rivals. It starts from nought, so that no fit depends on another."""
        columns = [self.names.index(name) for name in names]
        values = self.values[:, columns]
        shares = self.weights * is_used / (self.weights * is_used).sum()
        row_shares = shares[self.owners]
        penalty = 1 / PRIOR_SPREAD**2 / is_used.sum()
        weights = np.zeros(len(self.names))
        for _ in range(STEPS):
            probabilities = self._probabilities(weights)
            wanted = probabilities * self.right / self._sums(probabilities * self.right)[self.owners]
            slope = (row_shares * (wanted - probabilities)) @ values - penalty * weights[columns]
            means = self._sums(probabilities[:, None] * values)
            curvature = values.T @ (values * (row_shares * probabilities)[:, None]) - means.T @ (
                means * shares[:, None]
            )
            step = np.linalg.solve(curvature + penalty * np.eye(len(columns)), slope)
            weights[columns] += step / max(np.abs(step).max() / 2, 1)
            if np.abs(step).max() < 1e-3:
                break
        return weights

    def _probabilities(self, weights: np.ndarray) -> np.ndarray:
        log_odds = self.values @ weights + self.offsets
        odds = np.exp(log_odds - np.maximum.reduceat(log_odds, self.starts)[self.owners])
        return odds / self._sums(odds)[self.owners]

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        return np.add.reduceat(rows, self.starts)
