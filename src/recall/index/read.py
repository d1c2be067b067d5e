"""Reads changed files. It touches no index, so that many can be read at once."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from typing import NamedTuple

from recall.config import Config
from recall.errors import UnusableFileError
from recall.index.plan import UNSETTLED, Job, stamp_text
from recall.parsing.model_input import embedded_parts
from recall.parsing.note import parse_note
from recall.parsing.records import WORK, NoteFile, ParsedNote, Passage
from recall.sources.discover import stamp_of
from recall.sources.files import content_digest, read_bytes, to_text
from recall.sources.git import Commit, commit_date
from recall.store.documents import NOT_EMBEDDED, Analyzed, Entry, FileState
from recall.text import languages
from recall.text.analyzer import analyze, folded_words

_SPELLED_LENGTHS = range(4, 31)


class ReadFile(NamedTuple):
    state: FileState
    entry: Entry | None


Outcome = ReadFile | OSError | UnusableFileError


def read(jobs: list[Job], config: Config, commits: Mapping[str, Commit]) -> list[Outcome]:
    """Read a few files. Each step is taken for all of them, which suits the processor's caches."""
    outcomes: dict[str, Outcome] = {}
    states: dict[str, FileState] = {}
    files: list[NoteFile] = []
    notes: list[ParsedNote] = []

    @contextmanager
    def attempt(path: str) -> Iterator[None]:
        try:
            yield
        except (OSError, UnusableFileError) as error:
            outcomes[path] = error
        except Exception as error:  # one file that trips a reader must not stop the rest
            cause = f"could not be parsed ({type(error).__name__})"
            outcomes[path] = UnusableFileError(f"{cause}; skipped. Please report this.")

    for job in jobs:
        with attempt(job.path):
            data, status = read_bytes(job.path)
            state = states[job.path] = state_of(job, data, status)
            if state.digest == job.known_digest:
                outcomes[job.path] = ReadFile(state, None)
                continue
            text = to_text(job.path, data, config.redact)
            committed = commit_date(commits.get(job.path), data)
            files.append(
                NoteFile(job.path, job.source, text, status.st_mtime, committed, config.redact)
            )
    for file in files:
        with attempt(file.path):
            notes.append(parse_note(file, config.date_order))
    for parsed in notes:
        path = parsed.note.path
        with attempt(path):
            outcomes[path] = ReadFile(states[path], prepare(parsed, states[path], config.language))
    return [outcomes[job.path] for job in jobs]


def state_of(job: Job, data: bytes, status: os.stat_result) -> FileState:
    is_settled = stamp_of(status) == job.stamp and not _could_change_unseen(status)
    stamp = stamp_text(job.stamp) if is_settled else UNSETTLED
    return FileState(job.source.path, stamp, content_digest(data), job.recipe)


def _could_change_unseen(status: os.stat_result) -> bool:
    """A second write within one tick of the file system's clock would leave the same stamp."""
    tick = 20_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
    return 0 <= time.time_ns() - status.st_ctime_ns < tick


def prepare(parsed: ParsedNote, state: FileState, language: str | None) -> Entry:
    """`language` overrides detection, except for scripts that no stemmer reads."""
    title, labels = parsed.note.title, " ".join(parsed.labels)
    words = [set(folded_words(reading)) for reading in parsed.readings]
    all_words = set(folded_words(f"{title} {labels}")).union(*words)
    sample = " ".join([title, *parsed.readings[:4]])
    note_language = languages.detect(sample, all_words) or languages.ENGLISH
    analyzed = []
    for number, (passage, reading, its_words) in enumerate(
        zip(parsed.passages, parsed.readings, words, strict=True)
    ):
        detected = (
            languages.detect(reading, its_words, least=3) if len(words) > 1 else None
        ) or note_language
        stemmed_as = language if language and detected not in languages.UNSTEMMED else detected
        head = analyze(f"{title} {passage.section} {'' if number else labels}", stemmed_as)
        body = analyze(reading, stemmed_as)
        digest, marked = _text_digest(title, passage), parsed.marked.get(number, ())
        analyzed.append(Analyzed(passage, stemmed_as, head, body, digest, marked))
    spelled = {
        word
        for word in all_words
        if len(word) in _SPELLED_LENGTHS and (word.isascii() or max(word) < "\u0e00")
    }
    return Entry(state, parsed, analyzed, " ".join(spelled))


def _text_digest(title: str, passage: Passage) -> bytes:
    if passage.role == WORK:  # keywords find it; among vectors it only crowds out what was said
        return NOT_EMBEDDED
    text = "\n".join(embedded_parts(title, passage.section, passage.text))
    return blake2b(text.encode(), digest_size=16).digest()
