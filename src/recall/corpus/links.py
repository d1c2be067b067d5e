"""The notes that link to a note, and those that it links to."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from recall.analysis.sentences import sentences
from recall.analysis.snippets import Match, snippet_between
from recall.config import Config
from recall.corpus.excerpts import excerpt_fields, snippet_of
from recall.corpus.namesakes import resolve_usages
from recall.corpus.references import required_note
from recall.corpus.standing import Standing, read_standing
from recall.records import Excerpt, Filters
from recall.store import graph, notes
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE

_LONGEST_SENTENCE = 400


def linking_notes(index: Index, note_id: int) -> dict[int, list[str]]:
    """Each with the names that it uses for this note."""
    keys = [name.key for name in graph.names_of(index, [note_id])]
    links = [usage for usage in graph.mentions_with(index, keys) if usage.how != "name"]
    linking = defaultdict(list)
    for usage, meant in resolve_usages(index, links).items():
        if meant == note_id:
            linking[usage.note_id].append(usage.name)
    return linking


def linked_notes(index: Index, note_id: int) -> set[int]:
    links = [usage for usage in graph.mentions_in(index, [note_id]) if usage.how != "name"]
    return set(resolve_usages(index, links).values())


def backlinks(index: Index, config: Config, reference: str, top: int) -> list[Excerpt]:
    """Newest first."""
    linking = linking_notes(index, required_note(index, config, reference))
    standing = read_standing(index, config, Filters())
    return [
        next(_at_link(index, standing, note, linking[note])) for note in notes.oldest_first(index, linking)[::-1][:top]
    ]


def _at_link(index: Index, standing: Standing, note: int, names: list[str]) -> Iterator[Excerpt]:
    """The best place first: a link, then the bare name, as in a property, then the top of the note."""
    spellings = [spelling.lower() for name in names for spelling in (name, quote(name))]
    passages = [stored.passage for stored in notes.passages_of(index, note, EVERY_PASSAGE)]
    for opener in ("[[", "(", "/", "#", ""):
        for passage in passages:
            for spelling in spellings:
                if (place := passage.text.lower().find(opener + spelling)) >= 0:
                    around = [each for each in sentences(passage.text, _LONGEST_SENTENCE) if each.end > place][:1]
                    match = Match(place + len(opener), place + len(opener + spelling), spelling, 1)
                    for start, end, _ in around:
                        snippet = snippet_between(passage.text, start, end, [match], keep_blank_tail=False)
                        yield Excerpt(**excerpt_fields(index, standing, note, passage, snippet))
    yield Excerpt(**excerpt_fields(index, standing, note, passages[0], snippet_of(passages[0], [])))
