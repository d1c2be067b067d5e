"""A case-insensitive substring scan of the files themselves, which needs no index."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress

from recall import limits
from recall.analysis.snippets import Match
from recall.config import Config
from recall.corpus.context import Context
from recall.formats.markdown.parse import parse_note
from recall.records import Filters, Hit, Notice, Passage, Results
from recall.search.options import Options, requery_hint
from recall.search.ranking.fusion import ENTITY, FULLTEXT, VECTOR
from recall.sources.discover import Listing
from recall.sources.files import content_digest, read_bytes, to_text
from recall.store import documents, notes
from recall.store.index import Index
from recall.store.schema import INDEX_FORMAT
from recall.store.selection import selected_notes


def search_literally(config: Config, needle: str, filters: Filters, options: Options, record: bool) -> Results[Hit]:
    """The notes that match go into a scratch index, so that filters and hiding work as in every other mode."""
    pattern = re.compile(re.escape(needle), re.IGNORECASE)
    listing = Listing(config)
    index = Index.in_memory(INDEX_FORMAT)
    try:
        texts = _scan(index, listing, config, pattern, reads_all=any(vars(filters).values()))
        context = Context(index, config, filters)
        context.notices += [
            Notice("missing_source", f"The source {source.path} is missing.") for source in listing.missing
        ]
        found = {note: text for path, text in texts.items() if (note := notes.by_path(index, path))}
        ranked = [note for note in notes.newest(index, context.selection, -1) if note in found]
        hits: list[Hit] = []
        for note in ranked:
            if len(hits) < options.top:
                hits += _hits(context, note, found, pattern, options)
        hits = list({(hit.path, 0 if options.dedupe else hit.line): hit for hit in hits}.values())[: options.top]
        results = context.results(hits, ranked[: options.top])
        results.notices += requery_hint(context, options, results, [])
        if record and config.index_path.exists():
            context.record_recalls([hit.path for hit in hits])
        return results
    finally:
        index.close()


def _scan(index: Index, listing: Listing, config: Config, pattern: re.Pattern[str], reads_all: bool) -> dict[str, str]:
    """The text of each note that matches. Notes that replace others are indexed too, and under a filter all are."""
    matching = {}
    entries = []
    for source, paths in listing.files.items():
        for path in paths:
            with suppress(Exception):  # ingest reports a bad file; here it must not stop the rest
                data, status = read_bytes(path)
                text = to_text(data, config.redact)
                if pattern.search(text):
                    matching[path] = text
                if path in matching or reads_all or "supersede" in text[:4000].lower():
                    parsed = parse_note(path, source, text, status.st_mtime, config.date_order)
                    entries.append(documents.unanalyzed(parsed, source.path, content_digest(data)))
    with index.writing():
        documents.add(index, entries)
    return matching


def _hits(
    context: Context, note: int, texts: dict[int, str], pattern: re.Pattern[str], options: Options
) -> Iterator[Hit]:
    index, lifecycle = context.index, context.lifecycle
    places = list(_places(context, note, texts[note], pattern, 1 if options.dedupe else options.top))
    replaces = []
    if places and note in lifecycle.hidden:
        successor = lifecycle.stand_in(note)
        if not successor or not selected_notes(index, context.selection, [successor]):
            return
        note, replaces = successor, [note]
        places = [notes.leading_passage(index, note, context.selection).passage]
    for passage in places:
        matches = [Match(*match.span(), "", 1) for match in pattern.finditer(passage.text)]
        yield Hit(
            **context.cite(note, passage, matches, replaces),
            score=1.0,
            weak=options.low_score_threshold > 1,
            score_breakdown={FULLTEXT: 1.0, VECTOR: 0.0, ENTITY: 0.0},
            ranks=dict.fromkeys((FULLTEXT, VECTOR, ENTITY)),
        )


def _places(context: Context, note: int, text: str, pattern: re.Pattern[str], most: int) -> Iterator[Passage]:
    """The matching lines as they stand in the file, each with the section and date of the passage around it."""
    everything = notes.passages_of(context.index, note, context.selection._replace(condition="1"))
    selected = {stored.id for stored in notes.passages_of(context.index, note, context.selection)}
    starts = [stored.passage.line for stored in everything]
    line, counted_to = 1, 0
    while most and (match := pattern.search(text, counted_to)):
        line += text.count("\n", counted_to, match.start())
        start = max(text.rfind("\n", 0, match.start()) + 1, match.start() - limits.SNIPPET_CHARS)
        end = text.find("\n", match.end()) % (len(text) + 1)
        around = everything[max(bisect_right(starts, line) - 1, 0)]
        if around.id in selected:
            most -= 1
            yield around.passage._replace(
                text=text[start : min(end, match.end() + limits.SNIPPET_CHARS)], line=line, is_properties=False
            )
        line += text.count("\n", match.start(), end)
        counted_to = end
