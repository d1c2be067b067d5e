"""What is indexed, and what is wrong."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing

from recall.analysis.kinds import kind_key
from recall.config import Config, Source
from recall.corpus import model_choice
from recall.corpus.model_choice import pending_passages
from recall.errors import DownloadTooLargeError, ModelError, StoreError
from recall.ingest import sync
from recall.models import warm
from recall.models.calibration import is_same_model
from recall.models.catalog import label
from recall.models.runner import Runner
from recall.reporting import counted
from recall.sources.discover import Listing
from recall.store import documents, graph, integrity, notes, selection
from recall.store.index import Index
from recall.store.schema import INDEX_FORMAT
from recall.views import Finding, SourceStatus, Status, WarmProcess
from recall.workspace.opening import Workspace

OK, WARNING, PROBLEM = "ok", "warning", "problem"
_FILES_LISTED = 20


def status(workspace: Workspace) -> Status:
    config = workspace.current_config()
    with _opened(workspace) as index, index.snapshot():
        totals, stored, per_source = index.totals(), model_choice.stored_model(index), notes.per_source(index)
        wanted = model_choice.wanted_model(config, stored, totals.languages)
        missing, pending = sync.last_missing(index), pending_passages(index, config)
        is_undecided = not totals.passages and not stored and model_choice.is_automatic(config)
        return Status(
            notes=totals.notes,
            passages=totals.passages,
            pending=pending,
            model="auto" if is_undecided else label(stored.name if stored and wanted != model_choice.NONE else wanted),
            index=str(config.index_path),
            index_bytes=config.index_path.stat().st_size if index.path else 0,
            config=str(config.file) if config.file else None,
            sources=[
                SourceStatus(source.path, source.kind, per_source.get(source.path, 0), _is_missing(source, missing))
                for source in config.sources
            ],
            kinds=notes.kinds(index),
            languages=totals.languages,
            warm=[WarmProcess(pid, model) for _, pid, model in warm.running()],
            advice=[*config.warnings, *_advice(index, config, pending)],
        )


def _opened(workspace: Workspace) -> AbstractContextManager[Index]:
    """The index, or an empty one in its place: looking creates nothing."""
    return workspace.open(may_write=False) if workspace.has_index() else closing(Index.in_memory(INDEX_FORMAT))


def _is_missing(source: Source, last_missing: list[str]) -> bool:
    return not os.path.exists(source.root if source.pattern else source.path) or source.path in last_missing


def _advice(index: Index, config: Config, pending: int) -> Iterator[str]:
    languages, stored = index.totals().languages, model_choice.stored_model(index)
    wanted, suited = model_choice.wanted_model(config, stored, languages), model_choice.suited_model(languages)
    if not sync.is_ready(index):
        yield "The notes are not indexed yet. `recall ingest` does that, and so does the first search."
    elif stored and wanted not in (stored.name, model_choice.NONE):
        yield f"The index has the model {label(stored.name)}. `recall ingest` changes it to {label(wanted)}."
    elif pending:
        yield f"{counted(pending, 'passage')} still to embed. `recall ingest` finishes that."
    if languages and wanted in ("english", "multilingual") and wanted != suited:
        share = model_choice.foreign_share(languages)
        yield f"{share:.0%} of the passages are not in English, so `model: {suited}` would now suit these notes better."


def doctor(workspace: Workspace) -> list[Finding]:
    config = workspace.current_config()
    findings = [Finding("config", OK, str(config.origin))]
    findings += [Finding("config", WARNING, warning, "Name the file with --config.") for warning in config.warnings]
    findings += _check_sqlite()
    try:
        with _opened(workspace) as index:
            for check in (_check_sources, _check_names, _check_model, _check_index):
                findings += check(index, config)
    except StoreError as error:
        findings.append(Finding("index", PROBLEM, str(error), "Follow that advice, or pass another --db."))
    return findings


def _check_sqlite() -> Iterator[Finding]:
    reinstall = "Reinstall recall, on a platform that apsw and sqlite-vec have wheels for."
    if not integrity.has_fts5():
        yield Finding("sqlite", PROBLEM, f"SQLite {integrity.sqlite_version()} lacks FTS5", reinstall)
        return
    yield Finding("sqlite", OK, f"SQLite {integrity.sqlite_version()} with FTS5")
    try:
        with closing(Index.in_memory(INDEX_FORMAT)) as scratch:
            yield Finding("extension", OK, f"sqlite-vec {integrity.extension_version(scratch)}")
    except StoreError as error:
        yield Finding("extension", PROBLEM, str(error), reinstall)


def _check_sources(index: Index, config: Config) -> Iterator[Finding]:
    listing, indexed = Listing(config), notes.per_source(index)
    for source, files in listing.files.items():
        if source in listing.missing or (source in listing.empty and indexed.get(source.path)):
            remedy = "Mount it or mend its path; or take it out of the config, or run `recall ingest --prune`."
            yield Finding("sources", PROBLEM, f"{source.path} is missing or has become empty", remedy)
        elif not files:
            yield Finding("sources", WARNING, f"{source.path} holds no notes", "Check the path and `exclude`.")
        else:
            yield Finding("sources", OK, f"{source.path}: {counted(len(files), 'file')}")
    problems = {path: message for path, (_, message) in documents.problems(index).items()} | listing.problems
    for path in sorted(problems)[:_FILES_LISTED]:
        yield Finding("files", WARNING, f"{path}: {problems[path]}", "The other notes are not affected.")
    if len(problems) > _FILES_LISTED:
        yield Finding(
            "files", WARNING, f"{len(problems) - _FILES_LISTED} more like these", "Mend those above to see them."
        )


def _check_names(index: Index, config: Config) -> Iterator[Finding]:
    """A slip in one of these has no effect, and so would go unnoticed."""
    for path, how, name in graph.dangling_successions(index, _FILES_LISTED):
        message = f"{path}: `{how}` names {name}, which is no note"
        yield Finding("files", WARNING, message, "Mend the name, unless that note is gone.")
    for kind in config.decay or ():
        if sync.is_ready(index) and not selection.has_facet(index, [("kind", kind_key(kind))]):
            message = f"`decay` names the kind {kind}, which no note has"
            yield Finding("config", WARNING, message, "`recall status` lists the kinds.")


def _check_model(index: Index, config: Config) -> Iterator[Finding]:
    stored = model_choice.stored_model(index)
    wanted = model_choice.wanted_model(config, stored, index.totals().languages)
    if wanted == model_choice.NONE:
        yield Finding("model", OK, "none: keyword search only")
        return
    runner = Runner(most_bytes=0)  # a check-up downloads nothing
    try:
        size = len(runner.embed(wanted, ["check"])[0])
        if (
            stored
            and stored.name == wanted
            and stored.calibration
            and not is_same_model(runner, wanted, stored.calibration)
        ):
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


def _check_index(index: Index, config: Config) -> Iterator[Finding]:
    totals, pending = index.totals(), pending_passages(index, config)
    disagreements = integrity.disagreements(index)
    yield from (Finding("index", PROBLEM, found, "Run `recall ingest --rebuild`.") for found in disagreements)
    if not sync.is_ready(index):
        yield Finding("index", WARNING, "the notes are not indexed yet", "Run `recall ingest`.")
    elif not disagreements:
        contents = f"{counted(totals.notes, 'note')} and {counted(totals.passages, 'passage')}"
        yield Finding("index", OK, f"{contents} agree with their keywords and vectors")
    if pending:
        yield Finding("index", WARNING, f"{counted(pending, 'passage')} still to embed", "Run `recall ingest`.")
    folder = next(folder for folder in config.index_path.parents if folder.exists())
    if not os.access(folder, os.W_OK) or not folder.is_dir():
        yield Finding("index", PROBLEM, f"{folder} cannot be written", "Mend its permissions, or pass --db.")
