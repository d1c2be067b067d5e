"""Looks after the record of recalls, which cannot be made again from the notes."""

import os

from recall.corpus import Corpus
from recall.index import sync
from recall.store import documents
from recall.store.usage import DAMAGED, FOREIGN, MISSING, UsageStore
from recall.system import files
from recall.text.dates import today


def maintain(corpus: Corpus, *, is_thorough: bool) -> None:
    """See that there is a record. Without one, no note would ever dim."""
    usage = corpus.usage
    if sync.is_ready(corpus.index):
        _restart_if_lost(corpus, usage.state(is_thorough))
    elif corpus.index.path and not usage.path.exists():
        # Notes that have left another corpus may be these, in a folder that was moved.
        usage.adopt_from(files.data_home().glob("*/index.usage.db"), today())


def _restart_if_lost(corpus: Corpus, state: str) -> None:
    usage = corpus.usage
    if state == FOREIGN:
        corpus.notices.add("recalls_unusable", foreign_message(usage))
    can_write = corpus.index.path and os.access(usage.path.parent, os.W_OK)
    if state not in (MISSING, DAMAGED) or not can_write:
        return
    known = [(path, file.digest) for path, file in documents.file_states(corpus.index).items()]
    if not known or not usage.restart(known, today()):
        return
    if usage.aside.exists():
        cause = f"was damaged, and is now {usage.aside}"
    else:
        cause = f"was missing from {usage.path}"
    message = f"The record of recalls {cause}. Decay starts afresh from today."
    corpus.notices.add("recalls_lost", message)


def foreign_message(usage: UsageStore) -> str:
    return (
        f"{usage.path} is another program's file and was left alone, so recalls are not recorded. "
        "Move it, or pass --db."
    )
