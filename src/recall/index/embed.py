"""Fills in vectors, newest notes first, in batches that each survive a crash."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from recall.config import Config, Provider
from recall.errors import ModelError, RefusedError
from recall.index import model_choice
from recall.index.model_choice import NONE, Choice, IndexModel
from recall.models.calibration import Calibration, calibrate, is_same_model
from recall.models.catalog import CATALOG, ModelName, label
from recall.models.runner import Runner
from recall.parsing.model_input import embedded_text
from recall.reporting import Notices, Progress, counted
from recall.store import vectors
from recall.store.index import EMBED_LOCK, Index
from recall.store.vectors import ENGLISH_ONLY, MAIN, PendingText

_BATCH = 192
# What a search takes on, in bytes of text: a few seconds' work for the english model on two cores.
_QUICK_BYTES = 220_000
_BYTES_PER_CALL = 100
_SLOWNESS_OF_OTHER_MODELS = 2.5
QUICK_SECONDS = 6
_QUICK_BATCH = 32


class Embedded(NamedTuple):
    passages: int = 0
    has_failed: bool = False


def record_choice(index: Index, config: Config, notices: Notices) -> None:
    """Record which model is wanted, as long as that discards no vector."""
    choice = model_choice.read_choice(index, config)
    to_record = model_choice.to_record(choice, config)
    if not to_record:
        return
    with index.writing():
        if model_choice.stored_model(index) != choice.stored:
            return  # another process got there first
        index.set_meta("model", to_record)
    if choice.is_switch and model_choice.is_automatic(config):
        share = model_choice.foreign_share(choice.languages)
        reason = f"{share:.0%} of the passages are not in English" if share > 0.005 else "the notes are in English"
        notices.add("model_chosen", f"Using the {choice.wanted} model, since {reason}.")


def is_quick(index: Index, config: Config) -> bool:
    """Whether what is pending is a few seconds' work."""
    choice = model_choice.read_choice(index, config)
    count, size = vectors.workload(index, choice.is_switch, _QUICK_BYTES // _BYTES_PER_CALL + 1)
    if not count and model_choice.english_calibration(index):
        count, size = vectors.workload(index, False, _QUICK_BYTES // _BYTES_PER_CALL + 1, ENGLISH_ONLY)
    is_fast = choice.wanted == "english" or isinstance(choice.wanted, Provider)
    slowness = 1 if is_fast else _SLOWNESS_OF_OTHER_MODELS
    return count > 0 and (size + count * _BYTES_PER_CALL) * slowness <= _QUICK_BYTES


def fill(
    index: Index, config: Config, runner: Runner, seconds: float | None, progress: Progress, notices: Notices
) -> Embedded:
    """With `seconds`, stop after about that long, and do not wait for another process that is embedding."""
    if seconds is None:
        vectors.retry_deferred(index)
    if not _has_work(index, model_choice.read_choice(index, config), config):
        return Embedded()
    with index.lock(EMBED_LOCK, None if seconds is None else 0) as is_held:
        choice = model_choice.read_choice(index, config)
        if not is_held or not _has_work(index, choice, config):
            return Embedded()
        passages = 0
        try:
            calibration = _calibration(index, choice, config.model, runner)
            with progress.task("Embedding", vectors.workload(index, False)[0], "passages") as advance:
                for count in _embed_batches(index, choice.wanted, calibration, runner, seconds, MAIN):
                    passages += count
                    advance(count)
            if not vectors.workload(index, False, 1)[0]:
                _fill_english(index, model_choice.wants_english_too(choice, config), runner, seconds, progress)
        except ModelError as error:
            model_choice.report_unavailable(choice.wanted, error, notices)
            # Being offline is no failure. A model that the user named and that does not work is one.
            return Embedded(passages, has_failed=choice.wanted not in CATALOG)
        if refused := vectors.deferred_count(index):
            cause = f"{label(choice.wanted)} refused {counted(refused, 'passage')}"
            notices.add("refused_passages", f"{cause}, which keywords still find. `recall ingest` tries again.")
        return Embedded(passages)


def _has_work(index: Index, choice: Choice, config: Config) -> bool:
    if choice.wanted == NONE:
        return False
    if model_choice.wants_english_too(choice, config) != bool(model_choice.english_calibration(index)):
        return True
    return any((vectors.workload(index, choice.is_switch, 1)[0], vectors.workload(index, False, 1, ENGLISH_ONLY)[0]))


def _fill_english(index: Index, is_wanted: bool, runner: Runner, seconds: float | None, progress: Progress) -> None:
    calibration = model_choice.english_calibration(index)
    if not is_wanted:
        if calibration:
            with index.writing():
                vectors.discard_english(index)
        return
    if not calibration:
        calibration = calibrate(runner, "english")
        with index.writing():
            index.set_meta("english_model", calibration)
            vectors.start_english(index)
    waiting = vectors.workload(index, False, space=ENGLISH_ONLY)[0]
    with progress.task("Embedding English", waiting, "passages") as advance:
        for count in _embed_batches(index, "english", calibration, runner, seconds, ENGLISH_ONLY):
            advance(count)


def _calibration(index: Index, choice: Choice, configured: ModelName, runner: Runner) -> Calibration:
    """The old vectors go only once the new model is known to work."""
    known = choice.stored.calibration if choice.stored and not choice.is_switch else None
    if known and is_same_model(runner, choice.wanted, known):
        return known
    calibration = calibrate(runner, choice.wanted)
    with index.writing():
        if vectors.any_stored(index):
            vectors.discard_all(index)
        index.set_meta("model", IndexModel(choice.wanted, configured, calibration))
    return calibration


def _embed_batches(
    index: Index, model: ModelName, calibration: Calibration, runner: Runner, seconds: float | None, space: str
) -> Iterator[int]:
    """Yields the size of each batch once it is saved."""
    deadline = time.monotonic() + (seconds or float("inf"))
    while time.monotonic() < deadline:
        batch = vectors.next_pending(index, _QUICK_BATCH if seconds else _BATCH, space)
        if not batch:
            return
        yield _embed(index, batch, model, calibration, runner, space)


def _embed(
    index: Index, batch: list[PendingText], model: ModelName, calibration: Calibration, runner: Runner, space: str
) -> int:
    """A text that a service refuses is put off until the next `recall ingest`, and holds up no other."""
    try:
        found = runner.embed(model, [embedded_text(each.title, each.section, each.text) for each in batch])
    except RefusedError:
        if len(batch) == 1:
            vectors.defer(index, batch[0])
            return 0
        halves = (batch[: len(batch) // 2], batch[len(batch) // 2 :])
        return sum(_embed(index, half, model, calibration, runner, space) for half in halves)
    if any(len(vector) != len(calibration.centre) for vector in found):
        raise ModelError("its vectors changed size in mid-run")
    vectors.save(index, batch, found, calibration.centre, space)
    return len(batch)
