"""Reads one changed file. It touches no index, so that many can be read at once."""

import os
import time
from collections.abc import Mapping
from typing import NamedTuple

from recall.config import Config
from recall.errors import UnusableFileError
from recall.formats import NoteFile, format_of
from recall.ingest.plan import UNSETTLED, Job, stamp_text
from recall.ingest.prepare import prepare
from recall.sources.discover import stamp_of
from recall.sources.files import content_digest, read_bytes, to_text
from recall.sources.git import Commit, commit_date
from recall.store.documents import Entry, FileState


class Reading(NamedTuple):
    state: FileState
    entry: Entry | None


def read(job: Job, config: Config, commits: Mapping[str, Commit]) -> Reading | OSError | UnusableFileError:
    try:
        data, status = read_bytes(job.path)
        state = state_of(job, data, status)
        if state.digest == job.known_digest:
            return Reading(state, None)
        committed = commit_date(commits.get(job.path), data)
        file = NoteFile(job.path, job.source, to_text(data, config.redact), status.st_mtime, committed, config.redact)
        parsed = format_of(job.path).parse_note(file, config.date_order)
        return Reading(state, prepare(parsed, state, config.language))
    except (OSError, UnusableFileError) as error:
        return error
    except Exception as error:  # one file that trips a reader must not stop the rest
        return UnusableFileError(f"could not be parsed ({type(error).__name__}); skipped. Please report this.")


def state_of(job: Job, data: bytes, status: os.stat_result) -> FileState:
    is_settled = stamp_of(status) == job.stamp and not _could_change_unseen(status)
    stamp = stamp_text(job.stamp) if is_settled else UNSETTLED
    return FileState(job.source.path, stamp, content_digest(data), job.recipe)


def _could_change_unseen(status: os.stat_result) -> bool:
    """A second write within one tick of the file system's clock would leave the same stamp."""
    tick = 20_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
    return 0 <= time.time_ns() - status.st_ctime_ns < tick
