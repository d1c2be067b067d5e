"""The script that fits the ranking's weights, and the file that it writes."""

import random
import runpy

import pytest
from conftest import ROOT

from recall.answers import candidates
from recall.search import confidence, scoring
from recall.search.linear import LinearModel, all_weights
from recall.search.snippets import features

FITTING = runpy.run_path(str(ROOT / "scripts/fitting.py"))


def examples():
    """The right rival is the one with the most signal, give or take some noise."""
    chance = random.Random(1)
    for number in range(400):
        rivals = [{"signal": chance.random(), "noise": chance.random(), "rule": 0} for _ in range(4)]
        best = max(rivals, key=lambda rival: rival["signal"] + chance.gauss(0, 0.15))
        yield FITTING["Example"]("set", str(number % 4), rivals, [rival is best for rival in rivals])


def test_a_fit_is_repeatable_and_tells_a_useful_feature_from_noise():
    table = FITTING["Table"](examples(), {"rule": 2})
    weights = table.fitted()
    assert weights == FITTING["Table"](examples(), {"rule": 2}).fitted()
    assert (weights["signal"] > 5, weights["noise"], weights["rule"]) == (True, pytest.approx(0, abs=0.6), 2)
    losses, _ = table.left_out(table.names)
    assert table.cost_of_dropping("noise", losses)[0] < 1 < table.cost_of_dropping("signal", losses)[0]


def test_every_feature_has_a_weight_and_every_weight_a_feature():
    declared = [each for module in (scoring, confidence, features, candidates) for each in vars(module).values()]
    models = {each.name: set(each.table) for each in declared if isinstance(each, LinearModel)}
    assert models == {name: set(weights) for name, weights in all_weights().items()}
