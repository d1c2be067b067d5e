"""The context for a question: its passages, and a word of warning where they are only the nearest."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recall.answers.quotes import cost, note_chances, quote_of, rendered
from recall.reporting import Notices
from recall.results import Context, Hit, Quote
from recall.search.pipeline import Found
from recall.search.snippets.windows import Reading, Window

_WEAK = "No strong match: this may not be in the notes. The nearest passages follow.\n\n"
_NOTHING = "No note matches."
_NO_ROOM = "No passage fits. Allow more tokens."
_CHARACTERS_PER_NOTE = 750

_LONGEST_BLOCK = 1100  # characters; a longer paragraph may be cut between sentences
_SHORTEST_RUN = 300
_MIN_CHANCE = 0.002  # below it, a run is not worth its tokens
_CITATION = 60  # characters, beside the path and the section


def notes_considered(budget: int) -> int:
    return min(max(budget // _CHARACTERS_PER_NOTE, 3), 40)


def of_question(found: Sequence[Found], budget: int, notices: Notices) -> Context:
    is_weak = not found or found[0].hit.weak
    warning = _WEAK if is_weak else ""
    quotes = pack(found, budget - len(warning))
    text = warning + rendered(quotes) if quotes else _NO_ROOM if found and not is_weak else _NOTHING
    return Context(text, quotes, is_weak, list(notices))


class _Run(NamedTuple):
    place: int  # of its note among the hits
    window: Window


def pack(found: Sequence[Found], budget: int) -> list[Quote]:
    """`budget` is in characters. The best note comes first, and a note's passages are in its own order."""
    chances = note_chances(found)
    waiting = [
        _Run(place, window)
        for place, each in enumerate(found)
        for reading in {id(window.reading): window.reading for window in each.shown.windows}.values()
        for window in _runs(reading)
        if window.appeal * chances[place] >= _MIN_CHANCE and window.text
    ]
    hits = [each.hit for each in found]
    taken: list[_Run] = []
    gains = {id(run): _gain(run, taken, chances, hits) for run in waiting}
    while waiting and max(gains[id(run)] for run in waiting) > 0:
        best = max(waiting, key=lambda run: gains[id(run)])
        waiting = [run for run in waiting if run is not best]
        merged = _with(taken, best)
        if cost(rendered(_quotes(merged, hits))) <= budget:
            taken = merged
            gains |= {id(run): _gain(run, taken, chances, hits) for run in waiting if run.place == best.place}
        elif budget - cost(rendered(_quotes(taken, hits))) < _SHORTEST_RUN // 2:
            break
    return _quotes(taken or _what_fits(found, budget), hits)


def _what_fits(found: Sequence[Found], budget: int) -> list[_Run]:
    """With no room for a whole paragraph, the best window, or else its likeliest sentence."""
    for hit, shown in found[:1]:
        best = shown.windows[0]
        likeliest = best.reading.sentences.index(best.likeliest)
        for window in (best, best._replace(first=likeliest, last=likeliest)):
            quote = quote_of(hit, window)
            if window.text and cost(rendered([quote])) <= budget:
                return [_Run(0, window)]
    return []


def _runs(reading: Reading) -> Iterator[Window]:
    """From each block, as many as make a passage that can be understood by itself."""
    sentences = [each.sentence for each in reading.sentences]
    starts = [0]
    for number, sentence in enumerate(sentences[1:], 1):
        if sentence.indent is not None or sentence.end - sentences[starts[-1]].start > _LONGEST_BLOCK:
            starts.append(number)
    ends = [*(start - 1 for start in starts[1:]), len(sentences) - 1]
    for position, first in enumerate(starts):
        if reading.sentences[first].is_heading:
            continue
        for last in ends[position:]:
            closes_section = last + 1 == len(sentences) or reading.sentences[last + 1].is_heading
            if closes_section or sentences[last].end - sentences[first].start >= _SHORTEST_RUN:
                yield Window(sum(reading.chances[first : last + 1]), reading, first, last)
                break


def _touches(first: Window, second: Window) -> bool:
    """A heading or a short line between two passages takes less room than a second citation."""
    gap = max(first.start, second.start) - min(first.end, second.end)
    return first.reading is second.reading and gap <= 2 * _CITATION


def _gain(run: _Run, taken: list[_Run], chances: list[float], hits: list[Hit]) -> float:
    window = run.window
    near = [other.window for other in taken if _touches(other.window, window)]
    new = [n for n in range(window.first, window.last + 1) if not any(each.first <= n <= each.last for each in near)]
    chance = chances[run.place] * sum(window.reading.chances[number] for number in new)
    room = len(window.text) - sum(map(window.overlap, near))
    if not near:
        room += _CITATION + len(hits[run.place].path) + len(window.passage.section)
    return chance / max(room, 1) if chance >= _MIN_CHANCE else 0


def _with(taken: list[_Run], run: _Run) -> list[_Run]:
    near = [run.window, *(other.window for other in taken if _touches(other.window, run.window))]
    whole = run.window._replace(first=min(each.first for each in near), last=max(each.last for each in near))
    return [*(other for other in taken if not _touches(other.window, run.window)), _Run(run.place, whole)]


def _quotes(runs: list[_Run], hits: list[Hit]) -> list[Quote]:
    in_order = sorted(runs, key=lambda run: (run.place, run.window.line, run.window.start))
    return [quote_of(hits[run.place], run.window) for run in in_order]
