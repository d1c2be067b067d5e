"""A linear model: a table of named features, and their weights from weights.json."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

Subject = TypeVar("Subject")
Features = dict[str, float]
WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # scripts/fit.py writes it


@cache
def all_weights() -> dict[str, Features]:
    weights: dict[str, Features] = json.loads(WEIGHTS_FILE.read_bytes())["weights"]
    return weights


class LinearModel(Generic[Subject]):
    def __init__(self, name: str, table: Mapping[str, Callable[[Subject], float]]) -> None:
        self.name = name
        self.table = table

    @property
    def weights(self) -> Features:
        return all_weights()[self.name]

    def features(self, subject: Subject) -> Features:
        return {name: compute(subject) for name, compute in self.table.items()}

    def log_odds(self, features: Features) -> float:
        weights = self.weights
        return sum(weights[name] * value for name, value in features.items())

    def explained(self, features: Features) -> Features:
        """Give each feature that counts, times its weight."""
        return {name: self.weights[name] * value for name, value in features.items() if value}


def softmax(log_odds: Sequence[float]) -> list[float]:
    """Turn the log odds of rivals into probabilities that add up to 1."""
    highest = max(log_odds, default=0)
    odds = [math.exp(value - highest) for value in log_odds]
    total = sum(odds)
    return [value / total for value in odds]
