"""Fills a budget of tokens with the paragraphs likeliest to answer, for the room that they take."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recall.answers.quotes import note_probabilities, quote_of, rendered
from recall.results import Context, Quote
from recall.search.hits import SearchResult
from recall.search.pipeline import Found
from recall.search.snippets.windows import Segment, Window
from recall.text.tokens import cost

_WEAK = "No strong match: this may not be in the notes. The nearest passages follow.\n\n"
_NOTHING = "No note matches."
_NO_ROOM = "No passage fits. Allow more tokens."
_CHARACTERS_PER_NOTE = 750
_LONGEST_BLOCK = 1100  # characters; a longer paragraph may be cut between sentences
_SHORTEST_RUN = 300
_MIN_PROBABILITY = 0.002  # below it, a run is not worth its tokens
_CITATION = 60  # characters, beside the path and the section


class Chosen(NamedTuple):
    place: int  # of its note among the results
    window: Window


def notes_considered(budget: int) -> int:
    """Say how many notes to search for, to fill so many characters."""
    return min(max(budget // _CHARACTERS_PER_NOTE, 3), 40)


def context_for(found: Found, budget: int) -> Context:
    """Pack a search's passages, with a warning where they are only the nearest."""
    results = found.results
    is_weak = not results or results[0].hit.weak
    warning = _WEAK if is_weak else ""
    quotes = pack(results, budget - len(warning))
    if quotes:
        text = warning + rendered(quotes)
    else:
        text = _NOTHING if is_weak else _NO_ROOM
    return Context(text, quotes, is_weak, list(found.notices))


def pack(results: Sequence[SearchResult], budget: int) -> list[Quote]:
    """Quote the passages that fit so many characters."""
    return _quotes(choose_passages(results, budget), results)


def choose_passages(results: Sequence[SearchResult], budget: int) -> list[Chosen]:
    """Choose passages within so many characters: the best note first, each in its own order."""
    probabilities = note_probabilities(results)
    waiting = []
    for place, result in enumerate(results):
        for segment in _segments(result):
            for window in _runs(segment):
                if window.text and window.probability * probabilities[place] >= _MIN_PROBABILITY:
                    waiting.append(Chosen(place, window))

    def gain(run: Chosen) -> float:
        return _gain(run, taken, probabilities[run.place], results[run.place].hit.path)

    taken: list[Chosen] = []
    used = 0
    gains = {number: gain(run) for number, run in enumerate(waiting)}
    while gains and max(gains.values()) > 0:
        number = max(gains, key=gains.__getitem__)
        del gains[number]
        best = waiting[number]
        merged = _with(taken, best)
        size = cost(rendered(_quotes(merged, results)))
        if size <= budget:
            taken, used = merged, size
            gains |= {n: gain(waiting[n]) for n in gains if waiting[n].place == best.place}
        elif budget - used < _SHORTEST_RUN // 2:
            break
    if results and not taken:
        return _what_fits(results[0], budget)
    return _in_order(taken)


def _what_fits(result: SearchResult, budget: int) -> list[Chosen]:
    """With no room for a whole paragraph, quote the best window, or else its best sentence."""
    best = result.windows[0]
    sentence = best.segment.sentences.index(best.best_sentence)
    for window in (best, best._replace(first=sentence, last=sentence)):
        quote = quote_of(result.hit, window)
        if window.text and cost(rendered([quote])) <= budget:
            return [Chosen(0, window)]
    return []


def _segments(result: SearchResult) -> list[Segment]:
    """List a note's segments. Its properties count only if they hold a word asked, or come first."""
    found = {
        id(window.segment): window.segment
        for place, window in enumerate(result.windows)
        if place == 0 or window.segment.matches or not window.passage.is_properties
    }
    return list(found.values())


def _runs(segment: Segment) -> Iterator[Window]:
    """From each block, yield as many blocks as can be understood by themselves."""
    sentences = segment.sentences
    starts = [0]
    for number, sentence in enumerate(sentences[1:], 1):
        is_too_long = sentence.end - sentences[starts[-1]].start > _LONGEST_BLOCK
        if sentence.indent is not None or is_too_long:
            starts.append(number)
    ends = [*(start - 1 for start in starts[1:]), len(sentences) - 1]
    for position, first in enumerate(starts):
        if sentences[first].is_heading:
            continue
        for last in ends[position:]:
            closes_section = last + 1 == len(sentences) or sentences[last + 1].is_heading
            if closes_section or sentences[last].end - sentences[first].start >= _SHORTEST_RUN:
                probability = sum(each.probability for each in sentences[first : last + 1])
                yield Window(probability, segment, first, last)
                break


def _touches(first: Window, second: Window) -> bool:
    """Tell whether the text between two windows takes less room than a second citation."""
    gap = max(first.start, second.start) - min(first.end, second.end)
    return first.segment is second.segment and gap <= 2 * _CITATION


def _gain(run: Chosen, taken: list[Chosen], note_probability: float, path: str) -> float:
    """Measure the probability that a run adds, for each character that it adds."""
    window = run.window
    near = [other.window for other in taken if _touches(other.window, window)]
    added = 0.0
    for number, sentence in enumerate(window.sentences, window.first):
        if not any(each.first <= number <= each.last for each in near):
            added += sentence.probability
    probability = note_probability * added
    room = len(window.text) - sum(map(window.overlap, near))
    if not near:
        room += _CITATION + len(path) + len(window.passage.section)
    return probability / max(room, 1) if probability >= _MIN_PROBABILITY else 0


def _with(taken: list[Chosen], run: Chosen) -> list[Chosen]:
    """Add a run, merged with those that it touches."""
    apart = [other for other in taken if not _touches(other.window, run.window)]
    near = [run.window, *(other.window for other in taken if _touches(other.window, run.window))]
    first = min(window.first for window in near)
    last = max(window.last for window in near)
    return [*apart, Chosen(run.place, run.window._replace(first=first, last=last))]


def _in_order(runs: list[Chosen]) -> list[Chosen]:
    return sorted(runs, key=lambda run: (run.place, run.window.line, run.window.start))


def _quotes(runs: list[Chosen], results: Sequence[SearchResult]) -> list[Quote]:
    return [quote_of(results[run.place].hit, run.window) for run in _in_order(runs)]
