"""A question a line on stdin."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

from recall.cli import output
from recall.errors import UsageError
from recall.results import Notice

Result = TypeVar("Result")


def each_line(
    ask: Callable[[str, bool], Result], show: Callable[[str, Result | None], list[Notice]]
) -> None:
    """One result for each line, a blank or refused one included, so that input and output stay in
    step.
    """
    said: set[Notice] = set()
    was_refused = False
    is_fresh = False
    for line, is_new_arrival in _lines():
        text = line.strip().lstrip("\ufeff")
        is_fresh &= not is_new_arrival
        result = None
        refusals = []
        try:
            if text:
                result, is_fresh = ask(text, is_fresh), True
        except UsageError as error:
            refusals.append(Notice("refused", f"recall: {error}"))
            was_refused = True
        notices = show(text, result) + refusals
        output.say_all(notice for notice in notices if notice not in said)
        said.update(notices)
    if was_refused:
        raise SystemExit(2)


def _lines() -> Iterator[tuple[str, bool]]:
    """Each line of stdin, and whether it arrived after the one before.

    Lines that came together share a refresh.
    """
    rest = b""
    while arrived := os.read(sys.stdin.fileno(), 1 << 20):
        *lines, rest = (rest + arrived).split(b"\n")
        yield from (
            (line.decode(errors="replace"), not number) for number, line in enumerate(lines)
        )
    if rest:
        yield rest.decode(errors="replace"), True
