"""What is indexed, and what is pending."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from recall.config import Config, Source
from recall.corpus import Corpus
from recall.formats.documents import describe_unread
from recall.index import model_choice, sync
from recall.index.model_choice import NONE, Choice
from recall.models import warm
from recall.models.catalog import label
from recall.reporting import counted
from recall.sources.inventory import unread_documents
from recall.store import notes
from recall.system.variables import reportable


@dataclass(frozen=True)
class SourceStatus:
    path: str
    source_type: str | None
    notes: int
    missing: bool


@dataclass(frozen=True)
class WarmProcess:
    pid: int
    model: str


@dataclass(frozen=True, kw_only=True)
class Status:
    notes: int
    passages: int
    pending: int
    model: str
    index: str
    index_bytes: int
    config: str | None
    sources: list[SourceStatus]
    kinds: dict[str, int]
    languages: dict[str, int]
    warm: list[WarmProcess]
    advice: list[str]
    memory: str | None = None
    unread: dict[str, int] = field(default_factory=dict)  # documents, by type


def status(corpus: Corpus) -> Status:
    """Report what is indexed and pending."""
    index, config = corpus.index, corpus.config
    totals = index.totals()
    choice = model_choice.read_choice(corpus)
    pending = model_choice.pending_passages(index, choice)
    per_source = notes.per_source(index)
    missing = sync.missing_sources(index)
    unread = unread_documents(config)
    sources = [
        SourceStatus(
            reportable(source.path),
            source.kind,
            per_source.get(source.path, 0),
            _is_missing(source, missing),
        )
        for source in config.sources
        if not source.is_optional or os.path.exists(source.path)
    ]
    return Status(
        notes=totals.notes,
        passages=totals.passages,
        pending=pending,
        model=_model_in_use(choice, config),
        index=str(config.index_path),
        index_bytes=config.index_path.stat().st_size if config.index_path.is_file() else 0,
        config=str(config.file) if config.file else None,
        memory=str(config.memory) if config.memory else None,
        sources=sources,
        kinds=notes.kinds(index),
        languages=totals.languages,
        warm=[WarmProcess(pid, model) for _, pid, model in warm.running()],
        advice=[
            *config.warnings,
            *_advice(sync.is_ready(index), choice, pending),
            *([" ".join(describe_unread(unread, has_config=bool(config.file)))] if unread else []),
        ],
        unread=unread,
    )


def _model_in_use(choice: Choice, config: Config) -> str:
    if choice.stored and choice.wanted != NONE:
        return label(choice.stored.name)
    is_undecided = not choice.languages and not choice.stored and model_choice.is_automatic(config)
    return "auto" if is_undecided else label(choice.wanted)


def _is_missing(source: Source, last_missing: list[str]) -> bool:
    return (
        not os.path.exists(source.root if source.pattern else source.path)
        or source.path in last_missing
    )


def _advice(is_indexed: bool, choice: Choice, pending: int) -> Iterator[str]:
    stored, wanted, languages = choice
    if not is_indexed:
        yield "The notes are not indexed yet. `recall ingest` does that, and so does the first search."
    elif stored and wanted not in (stored.name, NONE):
        yield f"The index has the model {label(stored.name)}. `recall ingest` changes it to {label(wanted)}."
    elif pending:
        yield f"{counted(pending, 'passage')} still to embed. `recall ingest` finishes that."
    suited = model_choice.suited_model(languages)
    if languages and wanted in ("english", "multilingual") and wanted != suited:
        share = model_choice.foreign_share(languages)
        yield f"{share:.0%} of the passages are not in English, so `model: {suited}` would now suit these notes better."
