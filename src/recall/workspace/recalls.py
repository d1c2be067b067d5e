"""Looks after the record of recalls, which cannot be made again from the notes."""

import os

from recall.analysis.dates import today
from recall.config import Config
from recall.plumbing import places
from recall.reporting import Notices
from recall.store import documents
from recall.store.index import Index
from recall.store.usage import DAMAGED, FOREIGN, MISSING, UsageStore


def store_of(config: Config) -> UsageStore:
    return UsageStore(config.index_path)


def adopt_moved(config: Config) -> None:
    """Before a first index: notes that have left another corpus may be these, in a folder that was moved."""
    own = store_of(config)
    if not own.path.exists():
        own.adopt_from(places.data_home().glob("*/index.usage.db"), today())


def restart_if_lost(index: Index, config: Config, notices: Notices, is_thorough: bool) -> None:
    """With no record, no note would ever dim."""
    usage = store_of(config)
    state = usage.state(is_thorough)
    if state == FOREIGN:
        notices.add("recalls_unusable", foreign_message(config))
    elif state in (MISSING, DAMAGED) and index.path and os.access(usage.path.parent, os.W_OK):
        known = [(path, file.digest) for path, file in documents.file_states(index).items()]
        if known and usage.restart(known, today()):
            cause = (
                f"was damaged, and is now {usage.aside}" if usage.aside.exists() else f"was missing from {usage.path}"
            )
            notices.add("recalls_lost", f"The record of recalls {cause}. Decay starts afresh from today.")


def foreign_message(config: Config) -> str:
    path = store_of(config).path
    return f"{path} is another program's file and was left alone, so recalls are not recorded. Move it, or pass --db."
