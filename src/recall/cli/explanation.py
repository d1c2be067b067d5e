"""A hit's `explain` field, laid out for a person."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from recall.plumbing.printable import printable

_LABEL_WIDTH = 14


def explanation_lines(explained: Mapping[str, Any], width: int) -> list[str]:
    lines = []
    for label, text in _rows(explained):
        row = f"{label:<{_LABEL_WIDTH}}{printable(text)}"
        lines += textwrap.wrap(row, width, subsequent_indent=" " * _LABEL_WIDTH)
    return lines


def _rows(explained: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if terms := explained.get("terms"):
        yield "terms", ", ".join(f"{term['word']} {term['weight']:.2f}" for term in terms)
    if signals := explained.get("signals"):
        yield "signals", _listed(signals)
    for route, standing in explained.get("routes", {}).items():
        yield route, _listed(standing)
    for step in explained["stages"]:
        yield step["stage"], _listed({name: value for name, value in step.items() if name != "stage"})
    if passages := explained.get("passages"):
        yield "passages", ", ".join(f"line {each['line']}: {each['appeal']:.2f}" for each in passages)
    if window := explained.get("window"):
        yield "window", _listed(window)


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in values.items() if value is not None)
