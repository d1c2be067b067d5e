"""A case-insensitive substring scan of the files themselves, which needs no index."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from itertools import islice
from typing import Any

from recall import limits
from recall.config import Config
from recall.corpus import Corpus
from recall.errors import StoreError, UsageError
from recall.formats import FILE_TYPES
from recall.index.workspace import Workspace
from recall.models.registry import Models
from recall.notes.excerpts import Match, snippet_of
from recall.notes.text import current_text
from recall.notes.view import View
from recall.parsing.note import parse_note
from recall.parsing.records import NoteFile, Passage
from recall.results import Excerpt, Filters, Hit, Results
from recall.search import hints
from recall.search.options import Options
from recall.search.rules import successors_of
from recall.search.state import ENTITY, FULLTEXT, VECTOR
from recall.sources.discover import Listing
from recall.sources.files import content_digest, read_bytes
from recall.sources.git import commit_date, last_commits
from recall.store import documents, notes
from recall.store.index import Index
from recall.store.schema import INDEX_FORMAT
from recall.store.selection import EVERY_PASSAGE

_SUCCESSION_WORDS = (
    "(?i)super[sc]ed|amend|replace|obsolet|deprecat|reemplaz|sustitu|取代|替代|置き換え"
)


class _TimedPattern:
    """The user's own expression, which may be one that backtracks without end."""

    def __init__(self, expression: str) -> None:
        import regex

        try:
            self._compiled = regex.compile(expression, regex.IGNORECASE | regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError) as error:
            raise UsageError(
                f"That is no regular expression ({error}). Escape its marks, or drop --regex."
            ) from None

    def search(self, text: str, start: int = 0) -> Any:
        """A match of nothing, as of `x*`, is none."""
        return next(self.finditer(text, start), None)

    def finditer(self, text: str, start: int = 0) -> Iterator[Any]:
        try:
            yield from (
                match
                for match in self._compiled.finditer(text, start, timeout=limits.REGEX_SECONDS)
                if match[0]
            )
        except TimeoutError:
            raise UsageError(
                f"That expression took over {limits.REGEX_SECONDS} seconds on one note. Simplify it."
            ) from None


Pattern = re.Pattern[str] | _TimedPattern


def search_literally(
    workspace: Workspace, needle: str, filters: Filters, options: Options, *, record: bool
) -> Results[Hit]:
    """Scan the files. They go into a scratch index, so that filters work as in any other mode."""
    pattern = _TimedPattern(needle) if options.regex else re.compile(re.escape(needle), re.I)
    config, notices = workspace.config, workspace.new_notices()
    with closing(Index.in_memory(INDEX_FORMAT)) as index:
        corpus = Corpus(config, index, Models(), notices, workspace.progress)
        texts = _scan(corpus, pattern, is_filtered=any(vars(filters).values()))
        view = View(corpus, filters)
        hits = _hits(view, texts, pattern, options)
        if not hits or hits[0].weak:
            hints.report_weak(view, hits, (), options)
        if record and config.index_path.exists():
            workspace.record_recalls(notes.digests(index, [hit.path for hit in hits]))
    return notices.results(hits)


def _scan(corpus: Corpus, pattern: Pattern, *, is_filtered: bool) -> dict[int, str]:
    """Index the files, and return the text of each note that matches.

    Parsing is slow, so other notes are left out unless a filter or a successor needs them.
    """
    index, config = corpus.index, corpus.config
    listing = Listing(config)
    missing = [source.path for source in listing.missing if not source.is_optional]
    corpus.notices.add_missing_sources(missing)
    with _index_on_disk(config) as kept:
        files = list(_readable_files(listing, kept, config.redact))
    matching = {file.path: file.text for file, _ in files if pattern.search(file.text)}
    has_successors = matching and any(re.search(_SUCCESSION_WORDS, file.text) for file, _ in files)
    commits = last_commits(matching)
    entries = []
    for file, data in files:
        if is_filtered or has_successors or file.path in matching:
            file = file._replace(committed=commit_date(commits.get(file.path), data))
            with suppress(Exception):  # ingest reports a bad file; here it must not stop the rest
                parsed = parse_note(file, config.date_order)
                entries.append(documents.unanalyzed(parsed, file.source.path, content_digest(data)))
    with index.writing():
        documents.add(index, entries)
    note_ids = {path: notes.by_path(index, path) for path in matching}
    return {note: matching[path] for path, note in note_ids.items() if note}


def _index_on_disk(config: Config) -> AbstractContextManager[Index | None]:
    """Open it for the text that it keeps of documents. The scan does without, if need be."""
    has_documents = any(
        FILE_TYPES[name].is_extracted for each in config.sources for name in each.types
    )
    if has_documents and config.index_path.is_file():
        with suppress(StoreError):
            return closing(Index.open(config.index_path, INDEX_FORMAT, may_write=False))
    return nullcontext()


def _readable_files(
    listing: Listing, kept: Index | None, redact: bool
) -> Iterator[tuple[NoteFile, bytes]]:
    for source, paths in listing.files.items():
        for path in paths:
            with suppress(Exception):
                data, status = read_bytes(path)
                yield (
                    NoteFile(
                        path,
                        source,
                        current_text(kept, path, data, redact=redact),
                        status.st_mtime,
                        masks=redact,
                    ),
                    data,
                )


def _hits(view: View, texts: dict[int, str], pattern: Pattern, options: Options) -> list[Hit]:
    """List the matches, newest note first."""
    ranked = [note for note in notes.newest(view.index, view.selection, -1) if note in texts]
    view.report_hidden(ranked[: options.top])
    successors = successors_of(view, view.selection, ranked)
    hits: list[Hit] = []
    for note in dict.fromkeys(successors.get(note, note) for note in ranked):
        if view.is_hidden(note):
            continue
        replaces = [old for old in ranked if successors.get(old) == note] if successors else []
        limit = 1 if options.dedupe else options.top - len(hits)
        places = list(islice(_places(view, note, texts.get(note, ""), pattern), limit))
        if replaces and not places:
            places = [view.leading_passage(note)]
        for passage in places:
            matches = [
                Match(match.start(), match.end(), "", 1) for match in pattern.finditer(passage.text)
            ]
            excerpt = view.excerpt(note, passage, snippet_of(passage, matches), replaces)
            hits.append(_hit(excerpt, len(matches), options))
        if len(hits) >= options.top:
            break
    return hits


def _hit(excerpt: Excerpt, matches: int, options: Options) -> Hit:
    explained = {"stages": [{"stage": "literal", "value": 1.0, "matches": matches}]}
    return Hit(
        **vars(excerpt),
        score=1.0,
        weak=options.low_score_threshold > 1,
        score_breakdown={FULLTEXT: 1.0, VECTOR: 0.0, ENTITY: 0.0},
        ranks=dict.fromkeys((FULLTEXT, VECTOR, ENTITY)),
        explain=explained if options.explain else None,
    )


def _places(view: View, note: int, text: str, pattern: Pattern) -> Iterator[Passage]:
    """The matching lines as they stand in the file, each with the section and date of the passage
    around it.
    """
    everything = notes.passages_of(view.index, note, EVERY_PASSAGE)
    selected = {stored.id for stored in notes.passages_of(view.index, note, view.selection)}
    starts = [stored.passage.line for stored in everything]
    line, counted_to = 1, 0
    while match := pattern.search(text, counted_to):
        line += text.count("\n", counted_to, match.start())
        line_start = text.rfind("\n", 0, match.start()) + 1
        line_end = text.find("\n", match.end()) % (len(text) + 1)
        around = everything[max(bisect_right(starts, line) - 1, 0)]
        if around.id in selected:
            start = max(line_start, match.start() - limits.SNIPPET_CHARS)
            end = min(line_end, match.end() + limits.SNIPPET_CHARS)
            yield around.passage._replace(text=text[start:end], line=line, is_properties=False)
        line += text.count("\n", match.start(), line_end)
        counted_to = line_end
