"""A case-insensitive substring scan of the files themselves, which needs no index."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from recall import limits
from recall.config import Config
from recall.errors import UsageError
from recall.formats import format_of
from recall.notes.excerpts import Match, excerpt_fields, snippet_of
from recall.notes.filters import read_filters
from recall.notes.visibility import Visibility, read_visibility, record_recalls
from recall.parsing.records import NoteFile, Passage
from recall.reporting import Notices
from recall.results import Filters, Hit, Results
from recall.search import hints
from recall.search.options import Options
from recall.search.retrievers.candidates import ENTITY, FULLTEXT, VECTOR
from recall.search.rules import find_successors
from recall.sources.discover import Listing
from recall.sources.files import content_digest, read_bytes, to_text
from recall.sources.git import commit_date, last_commits
from recall.store import documents, notes
from recall.store.index import Index
from recall.store.schema import INDEX_FORMAT
from recall.store.selection import EVERY_PASSAGE, Selection, select
from recall.store.usage import UsageStore
from recall.text.dates import today

_SUCCESSION_WORDS = "(?i)super[sc]ed|amend|replace|obsolet|deprecat|reemplaz|sustitu|取代|替代|置き換え"


class _TimedPattern:
    """The user's own expression, which may be one that backtracks without end."""

    def __init__(self, expression: str) -> None:
        import regex

        try:
            self._compiled = regex.compile(expression, regex.IGNORECASE | regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError) as error:
            raise UsageError(f"That is no regular expression ({error}). Escape its marks, or drop --regex.") from None

    def search(self, text: str, start: int = 0) -> Any:
        """A match of nothing, as of `x*`, is none."""
        return next(self.finditer(text, start), None)

    def finditer(self, text: str, start: int = 0) -> Iterator[Any]:
        try:
            yield from (
                match for match in self._compiled.finditer(text, start, timeout=limits.REGEX_SECONDS) if match[0]
            )
        except TimeoutError:
            raise UsageError(
                f"That expression took over {limits.REGEX_SECONDS} seconds on one note. Simplify it."
            ) from None


Pattern = re.Pattern[str] | _TimedPattern


def search_literally(
    config: Config, needle: str, filters: Filters, options: Options, record: bool, notices: Notices
) -> Results[Hit]:
    """The notes go into a scratch index, so that filters and hiding work as in every other mode."""
    pattern = _TimedPattern(needle) if options.regex else re.compile(re.escape(needle), re.IGNORECASE)
    with closing(Index.in_memory(INDEX_FORMAT)) as index:
        texts = _scan(index, config, pattern, any(vars(filters).values()), notices)
        criteria = read_filters(index, config, filters, notices)
        selection = select(index, criteria, index.totals())
        hits = _hits(index, texts, pattern, selection, read_visibility(index, config, filters), options, notices)
        hints.of_weak_result(hits, (), criteria, options, config.origin, notices)
        if record and config.index_path.exists():
            record_recalls(index, UsageStore(config.index_path), (hit.path for hit in hits), today())
    return notices.results(hits)


def _scan(index: Index, config: Config, pattern: Pattern, reads_all: bool, notices: Notices) -> dict[int, str]:
    """Index the files, and return the text of each note that matches.

    Parsing is the slow part, so the notes that do not match are left out unless a filter or a successor needs them.
    """
    listing = Listing(config)
    notices.add_missing_sources(source.path for source in listing.missing if not source.is_optional)
    files = list(_readable_files(listing, config.redact))
    matching = {file.path: file.text for file, _ in files if pattern.search(file.text)}
    if matching and not reads_all:
        reads_all = any(re.search(_SUCCESSION_WORDS, file.text) for file, _ in files)
    commits = last_commits(matching)
    entries = []
    for file, data in files:
        if reads_all or file.path in matching:
            file = file._replace(committed=commit_date(commits.get(file.path), data))
            with suppress(Exception):  # ingest reports a bad file; here it must not stop the rest
                parsed = format_of(file.path).parse_note(file, config.date_order)
                entries.append(documents.unanalyzed(parsed, file.source.path, content_digest(data)))
    with index.writing():
        documents.add(index, entries)
    return {note: text for path, text in matching.items() if (note := notes.by_path(index, path))}


def _readable_files(listing: Listing, redact: bool) -> Iterator[tuple[NoteFile, bytes]]:
    for source, paths in listing.files.items():
        for path in paths:
            with suppress(Exception):
                data, status = read_bytes(path)
                yield NoteFile(path, source, to_text(data, redact), status.st_mtime, masks=redact), data


def _hits(
    index: Index,
    texts: dict[int, str],
    pattern: Pattern,
    selection: Selection,
    visibility: Visibility,
    options: Options,
    notices: Notices,
) -> list[Hit]:
    """Newest first."""
    ranked = [note for note in notes.newest(index, selection, -1) if note in texts]
    notices.add_hidden(visibility.count_hidden(ranked[: options.top]))
    successors = find_successors(index, visibility, selection, set(ranked))
    shown = dict.fromkeys(successors.get(note, note) for note in ranked)
    hits: list[Hit] = []
    for note in (note for note in shown if note not in visibility.hidden):
        replaces = [old for old in ranked if successors.get(old) == note] if successors else []
        limit = 1 if options.dedupe else options.top - len(hits)
        places = list(_places(index, note, texts.get(note, ""), pattern, selection, limit))
        if replaces and not places:
            places = [notes.leading_passage(index, note, selection).passage]
        hits += [_hit(index, visibility, note, passage, pattern, replaces, options) for passage in places]
        if len(hits) >= options.top:
            break
    return hits


def _hit(
    index: Index,
    visibility: Visibility,
    note: int,
    passage: Passage,
    pattern: Pattern,
    replaces: list[int],
    options: Options,
) -> Hit:
    matches = [Match(match.start(), match.end(), "", 1) for match in pattern.finditer(passage.text)]
    explained = {"stages": [{"stage": "literal", "value": 1.0, "matches": len(matches)}]}
    return Hit(
        **excerpt_fields(index, visibility, note, passage, snippet_of(passage, matches), replaces),
        score=1.0,
        weak=options.low_score_threshold > 1,
        score_breakdown={FULLTEXT: 1.0, VECTOR: 0.0, ENTITY: 0.0},
        ranks=dict.fromkeys((FULLTEXT, VECTOR, ENTITY)),
        explain=explained if options.explain else None,
    )


def _places(
    index: Index, note: int, text: str, pattern: Pattern, selection: Selection, limit: int
) -> Iterator[Passage]:
    """The matching lines as they stand in the file, each with the section and date of the passage around it."""
    everything = notes.passages_of(index, note, EVERY_PASSAGE)
    selected = {stored.id for stored in notes.passages_of(index, note, selection)}
    starts = [stored.passage.line for stored in everything]
    line, counted_to = 1, 0
    while limit and (match := pattern.search(text, counted_to)):
        line += text.count("\n", counted_to, match.start())
        line_start = text.rfind("\n", 0, match.start()) + 1
        line_end = text.find("\n", match.end()) % (len(text) + 1)
        around = everything[max(bisect_right(starts, line) - 1, 0)]
        if around.id in selected:
            limit -= 1
            start = max(line_start, match.start() - limits.SNIPPET_CHARS)
            end = min(line_end, match.end() + limits.SNIPPET_CHARS)
            yield around.passage._replace(text=text[start:end], line=line, is_properties=False)
        line += text.count("\n", match.start(), line_end)
        counted_to = line_end
