"""Measures a model on a fixed set of probes, so that its cosines can be read on one scale.

Unrelated texts sit near 0 for one model and near 0.75 for another.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from recall.models.catalog import ModelName
from recall.models.registry import Models

# A question, and a passage that answers it.
_PROBES = (
    ("why did we change the hosting company",
     "The old provider had three outages in a month, so the site moves to a new host in April."),
    ("what did the vet say about the dog",
     "Took Bruno to the animal clinic. His limp is a sprain; two weeks of rest and short walks."),
    ("how long does the bread need in the oven",
     "Bake the loaf for forty minutes at 220 degrees, until the crust is dark and it sounds hollow."),
    ("who is paying for the roof repair",
     "The landlord agreed to cover the cost of fixing the leaking tiles above the kitchen."),
    ("which train do we take to the coast",
     "We have seats on the 8:15 express from the central station; it reaches the seaside by noon."),
    ("how do plants turn light into energy",
     "In photosynthesis, chlorophyll absorbs sunlight and the leaf makes sugar from water and carbon dioxide."),
    ("when is the exam",
     "The final test in algebra has been set for the second week of June, in the main hall."),
    ("what caused the fall of the empire",
     "Historians blame heavy taxes, civil wars and invasions for the collapse of imperial rule."),
    ("how should I train for the marathon",
     "Run four times a week, add a mile to the long run each Sunday, and ease off before race day."),
    ("what did customers dislike in the survey",
     "Most complaints in the questionnaire were about slow delivery and confusing invoices."),
    ("which chords are in the chorus",
     "The refrain of the song goes G, D, E minor, C on the guitar, twice through."),
    ("how much should we save for retirement",
     "The adviser suggests putting fifteen percent of each salary into the pension fund."),
)  # fmt: skip
# The first four questions again, to learn which languages the model reads.
_TRANSLATIONS = {
    "spanish": ("por qué cambiamos de empresa de alojamiento web", "qué dijo el veterinario sobre el perro",
                "cuánto tiempo necesita el pan en el horno", "quién paga el arreglo del tejado"),
    "chinese": ("我们为什么换了网站托管公司", "兽医对狗的情况怎么说", "面包要在烤箱里烤多久", "谁来支付修屋顶的费用"),
}  # fmt: skip


class Calibration(NamedTuple):
    unrelated: float  # the mean cosine of a question and a passage on another subject
    related: float  # and of a question and its answer
    spread: float  # the standard deviation of similarity among unrelated pairs
    is_multilingual: bool
    centre: list[float]  # the mean passage vector
    # The first passage's vector, by which to notice that the model was swapped.
    probe_vector: list[float]

    def similarity(self, cosine: float) -> float:
        """0 for unrelated texts, 1 for a typical answer."""
        return (cosine - self.unrelated) / max(self.related - self.unrelated, 0.01)


def cosine(first: list[float], second: list[float]) -> float:
    if len(first) != len(second):
        return 0
    return sum(a * b for a, b in zip(first, second, strict=True)) / (
        math.hypot(*first) * math.hypot(*second) or 1
    )


def _mean(values: Iterable[float]) -> float:
    numbers = list(values)  # the statistics module takes longer to import than a search takes
    return sum(numbers) / len(numbers)


def is_same_model(models: Models, model: ModelName, calibration: Calibration) -> bool:
    return cosine(models.embed(model, [_PROBES[0][1]])[0], calibration.probe_vector) > 0.97


def calibrate(models: Models, model: ModelName) -> Calibration:
    translated = [question for questions in _TRANSLATIONS.values() for question in questions]
    questions = models.embed(
        model, [*(question for question, _ in _PROBES), *translated], as_query=True
    )
    passages = models.embed(model, [passage for _, passage in _PROBES])
    table = [[cosine(question, passage) for passage in passages] for question in questions]
    english, foreign = table[: len(_PROBES)], table[len(_PROBES) :]
    mismatched = [value for n, row in enumerate(english) for m, value in enumerate(row) if n != m]
    unrelated = _mean(mismatched)
    related = _mean(row[n] for n, row in enumerate(english))
    lead_abroad = _mean(row[n % 4] - _mean(row) for n, row in enumerate(foreign))
    return Calibration(
        unrelated=unrelated,
        related=related,
        spread=math.sqrt(_mean((value - unrelated) ** 2 for value in mismatched))
        / max(related - unrelated, 0.01),
        is_multilingual=lead_abroad > 0.5 * (related - unrelated),
        centre=[round(_mean(column), 5) for column in zip(*passages, strict=True)],
        probe_vector=[round(value, 5) for value in passages[0]],
    )
