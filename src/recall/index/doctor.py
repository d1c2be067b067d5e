"""What is wrong, and how to mend it."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime

from recall.config import Config
from recall.corpus import Corpus
from recall.errors import DownloadTooLargeError, ModelError, StoreError, UnusableFileError
from recall.formats.documents import describe_unread
from recall.index import model_choice, sync
from recall.index.model_choice import pending_passages
from recall.index.plan import recipe, source_recipe
from recall.index.read import prepare
from recall.index.recalls import foreign_message
from recall.index.workspace import Workspace
from recall.models.calibration import is_same_model
from recall.models.catalog import label
from recall.notes.text import current_text
from recall.parsing.note import parse_note
from recall.parsing.paths import kind_key
from recall.parsing.records import UNDATED, NoteFile
from recall.reporting import counted
from recall.results import Finding
from recall.sources.discover import Listing
from recall.sources.files import content_digest, read_bytes
from recall.sources.inventory import unread_documents
from recall.store import documents, graph, integrity, notes, selection
from recall.store.index import Index
from recall.store.schema import INDEX_FORMAT
from recall.store.usage import FOREIGN, SOUND

OK, WARNING, PROBLEM = "ok", "warning", "problem"
_FILES_LISTED = 20


def doctor(workspace: Workspace) -> list[Finding]:
    config = workspace.config
    findings = [Finding("config", OK, str(config.origin))]
    findings += [
        Finding("config", WARNING, warning, "Read the file first.") for warning in config.warnings
    ]
    findings += _check_sqlite()
    try:
        with workspace.inspect() as corpus:
            for check in (check_notes, _check_model, _check_index, _check_recalls):
                findings += check(corpus)
    except StoreError as error:
        findings.append(
            Finding("index", PROBLEM, str(error), "Follow that advice, or pass another --db.")
        )
    return findings


def check_notes(corpus: Corpus) -> Iterator[Finding]:
    for check in (_check_sources, _check_reading, _check_names):
        yield from check(corpus)


def _check_sqlite() -> Iterator[Finding]:
    reinstall = "Reinstall recall, on a platform that apsw and sqlite-vec have wheels for."
    if not integrity.has_fts5():
        yield Finding(
            "sqlite", PROBLEM, f"SQLite {integrity.sqlite_version()} lacks FTS5", reinstall
        )
        return
    yield Finding("sqlite", OK, f"SQLite {integrity.sqlite_version()} with FTS5")
    try:
        with closing(Index.in_memory(INDEX_FORMAT)) as scratch:
            yield Finding("extension", OK, f"sqlite-vec {integrity.extension_version(scratch)}")
    except StoreError as error:
        yield Finding("extension", PROBLEM, str(error), reinstall)


def _check_sources(corpus: Corpus) -> Iterator[Finding]:
    index, config = corpus.index, corpus.config
    listing, indexed = Listing(config), notes.per_source(index)
    for source, files in listing.files.items():
        if source.is_optional and not files and not indexed.get(source.path):
            continue
        if source in listing.missing or (source in listing.empty and indexed.get(source.path)):
            remedy = "Mount it or mend its path; or take it out of the config, or run `recall ingest --prune`."
            yield Finding(
                "sources", PROBLEM, f"{source.path} is missing or has become empty", remedy
            )
        elif not files:
            yield Finding(
                "sources", WARNING, f"{source.path} holds no notes", "Check the path and `exclude`."
            )
        else:
            yield Finding("sources", OK, f"{source.path}: {counted(len(files), 'file')}")
    problems = {
        path: message for path, (_, message) in documents.problems(index).items()
    } | listing.problems
    for path in sorted(problems)[:_FILES_LISTED]:
        yield Finding(
            "files", WARNING, f"{path}: {problems[path]}", "The other notes are not affected."
        )
    if len(problems) > _FILES_LISTED:
        yield Finding(
            "files",
            WARNING,
            f"{len(problems) - _FILES_LISTED} more like these",
            "Mend those above to see them.",
        )


def _check_reading(corpus: Corpus) -> Iterator[Finding]:
    if unread := unread_documents(corpus.config):
        has_config = bool(corpus.config.file)
        yield Finding("sources", WARNING, *describe_unread(unread, has_config=has_config))
    undated, total = len(selection.notes_with(corpus.index, [UNDATED])), corpus.index.totals().notes
    if 2 * undated > total:
        message = f"{undated:,} of {counted(total, 'note')} have no date of their own"
        remedy = "Their files' dates stand in. Put a date in a note's name, or in a line `Date: …`."
        yield Finding("dates", WARNING, message, remedy)


def _check_names(corpus: Corpus) -> Iterator[Finding]:
    """A slip in one of these has no effect, and so would go unnoticed."""
    index, config = corpus.index, corpus.config
    for path, how, name in graph.dangling_successions(index, _FILES_LISTED):
        message = f"{path}: `{how}` names {name}, which is no note"
        yield Finding("files", WARNING, message, "Mend the name, unless that note is gone.")
    for kind in config.decay or ():
        if sync.is_ready(index) and not selection.has_facet(index, [("kind", kind_key(kind))]):
            message = f"`decay` names the kind {kind}, which no note has"
            yield Finding("config", WARNING, message, "`recall status` lists the kinds.")


def _check_recalls(corpus: Corpus) -> Iterator[Finding]:
    usage = corpus.usage
    state = usage.state(is_thorough=True)
    if state == FOREIGN:
        yield Finding("recalls", PROBLEM, foreign_message(usage), "Nothing decays until then.")
    elif state != SOUND and corpus.index.totals().notes:
        remedy = "Restore it from a backup, or let `recall ingest` start a new one."
        yield Finding(
            "recalls", WARNING, f"the record of recalls, {usage.path}, is {state}", remedy
        )


def _check_model(corpus: Corpus) -> Iterator[Finding]:
    stored, wanted, _ = model_choice.read_choice(corpus)
    if wanted == model_choice.NONE:
        yield Finding("model", OK, "none: keyword search only")
        return
    models = corpus.models
    try:
        size = len(models.embed(wanted, ["check"])[0])
        calibration = stored.calibration if stored and stored.name == wanted else None
        if calibration and not is_same_model(models, wanted, calibration):
            message = f"{label(wanted)} is no longer the model that made the stored vectors"
            yield Finding("model", PROBLEM, message, "Run `recall ingest --rebuild`.")
        else:
            yield Finding("model", OK, f"{label(wanted)}, {size} dimensions")
    except ModelError as error:
        remedy = "Run `recall ingest` with a network to fetch it, check its name and key, or set `model: none`."
        yield Finding(
            "model",
            WARNING if isinstance(error, DownloadTooLargeError) else PROBLEM,
            f"{label(wanted)}: {error}",
            remedy,
        )


def _check_index(corpus: Corpus) -> Iterator[Finding]:
    index, config = corpus.index, corpus.config
    totals, pending = index.totals(), pending_passages(index, model_choice.read_choice(corpus))
    inconsistencies = integrity.inconsistencies(index)
    if not inconsistencies and (altered := altered_notes(index, config)):
        inconsistencies.append(
            f"what is stored of {counted(len(altered), 'note')} differs from the file, as of {altered[0]}"
        )
    yield from (
        Finding("index", PROBLEM, found, "Run `recall ingest --rebuild`.")
        for found in inconsistencies
    )
    if not sync.is_ready(index):
        yield Finding("index", WARNING, "the notes are not indexed yet", "Run `recall ingest`.")
    elif not inconsistencies:
        contents = f"{counted(totals.notes, 'note')} and {counted(totals.passages, 'passage')}"
        yield Finding("index", OK, f"{contents} agree with their keywords and vectors")
    if pending:
        yield Finding(
            "index",
            WARNING,
            f"{counted(pending, 'passage')} still to embed",
            "Run `recall ingest`.",
        )
    folder = next(folder for folder in config.index_path.parents if folder.exists())
    if not os.access(folder, os.W_OK) or not folder.is_dir():
        yield Finding(
            "index", PROBLEM, f"{folder} cannot be written", "Mend its permissions, or pass --db."
        )


def altered_notes(index: Index, config: Config) -> list[str]:
    """Of those whose files are as they were indexed."""
    sources = {source_recipe(recipe(config), source): source for source in config.sources}
    altered = []
    for path, state in documents.file_states(index).items():
        note_id = notes.by_path(index, path)
        with suppress(OSError, UnusableFileError):
            data, status = read_bytes(path)
            if note_id and state.recipe in sources and content_digest(data) == state.digest:
                file = NoteFile(
                    path,
                    sources[state.recipe],
                    current_text(index, path, data, redact=config.redact),
                    status.st_mtime,
                    masks=config.redact,
                )
                parsed = parse_note(_dated_as_indexed(file, index, note_id), config.date_order)
                if not integrity.holds(index, note_id, prepare(parsed, state, config.language)):
                    altered.append(path)
    return altered


def _dated_as_indexed(file: NoteFile, index: Index, note_id: int) -> NoteFile:
    """A later commit, or another time zone, is no damage."""
    with suppress(LookupError, TypeError, ValueError):
        note = notes.notes(index, [note_id])[note_id]
        when = f"{note.date}T{note.time}"
        if note.date_source == "git":
            return file._replace(committed=when)
        if note.date_source == "mtime":
            return file._replace(mtime=datetime.fromisoformat(when).timestamp())
    return file
