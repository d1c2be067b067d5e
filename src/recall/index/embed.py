"""Fills in vectors, newest notes first, in batches that each survive a crash."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from recall.config import Provider
from recall.corpus import Corpus
from recall.errors import ModelError, RefusedError
from recall.index import model_choice
from recall.index.model_choice import NONE, Choice, IndexModel, read_choice
from recall.models.calibration import Calibration, calibrate, is_same_model
from recall.models.catalog import CATALOG, ModelName, label
from recall.reporting import counted
from recall.store import vectors
from recall.store.index import EMBED_LOCK
from recall.store.vectors import ENGLISH_ONLY, MAIN, PendingText

BATCH = 192
_QUICK_BATCH = 32
# What a search takes on, in bytes of text: a few seconds for the english model on two cores.
_QUICK_BYTES = 220_000
_BYTES_PER_CALL = 100
_SLOWNESS_OF_OTHER_MODELS = 2.5


class Embedded(NamedTuple):
    passages: int = 0
    has_failed: bool = False


class _Space(NamedTuple):
    """One set of vectors, and the model that fills it."""

    tables: str
    model: ModelName
    calibration: Calibration


def record_choice(corpus: Corpus) -> None:
    """Record which model is wanted, as long as that discards no vector."""
    index = corpus.index
    choice = read_choice(corpus)
    to_record = model_choice.to_record(choice, corpus.config)
    if not to_record:
        return
    with index.writing():
        if model_choice.stored_model(index) != choice.stored:
            return  # another process got there first
        index.set_meta("model", to_record)
    if choice.is_switch and model_choice.is_automatic(corpus.config):
        share = model_choice.foreign_share(choice.languages)
        reason = f"{share:.0%} of the passages are not in English"
        if share <= 0.005:
            reason = "the notes are in English"
        corpus.notices.add("model_chosen", f"Using the {choice.wanted} model, since {reason}.")


def is_quick(corpus: Corpus) -> bool:
    """Tell whether something is pending, and is only a few seconds' work."""
    index = corpus.index
    choice = read_choice(corpus)
    limit = _QUICK_BYTES // _BYTES_PER_CALL + 1
    count, size = vectors.workload(index, every_text=choice.is_switch, limit=limit)
    if not count and model_choice.english_calibration(index):
        count, size = vectors.workload(index, limit=limit, space=ENGLISH_ONLY)
    is_fast = choice.wanted == "english" or isinstance(choice.wanted, Provider)
    slowness = 1 if is_fast else _SLOWNESS_OF_OTHER_MODELS
    return count > 0 and (size + count * _BYTES_PER_CALL) * slowness <= _QUICK_BYTES


def fill(corpus: Corpus, seconds: float | None) -> Embedded:
    """Embed what is pending. With `seconds`, stop after about that long, and wait for nobody."""
    index = corpus.index
    if seconds is None:
        vectors.retry_deferred(index)
    if not _has_work(corpus):
        return Embedded()
    with index.lock(EMBED_LOCK, None if seconds is None else 0) as is_held:
        if not is_held or not _has_work(corpus):
            return Embedded()
        choice = read_choice(corpus)
        passages = 0
        try:
            space = _Space(MAIN, choice.wanted, _calibration(corpus, choice))
            for count in _embed_pending(corpus, space, seconds):
                passages += count
            if not vectors.workload(index, limit=1)[0]:
                _fill_english(corpus, choice, seconds)
        except ModelError as error:
            model_choice.report_unavailable(choice.wanted, error, corpus.notices)
            # Being offline is no failure. A model that the user named and that fails is one.
            return Embedded(passages, has_failed=choice.wanted not in CATALOG)
        _report_refusals(corpus, choice.wanted)
        return Embedded(passages)


def _report_refusals(corpus: Corpus, model: ModelName) -> None:
    refused = vectors.deferred_count(corpus.index)
    if refused:
        cause = f"{label(model)} refused {counted(refused, 'passage')}"
        message = f"{cause}, which keywords still find. `recall ingest` tries again."
        corpus.notices.add("refused_passages", message)


def _has_work(corpus: Corpus) -> bool:
    index = corpus.index
    choice = read_choice(corpus)
    if choice.wanted == NONE:
        return False
    has_english = model_choice.english_calibration(index) is not None
    if model_choice.wants_english_too(choice, corpus.config) != has_english:
        return True
    main, _ = vectors.workload(index, every_text=choice.is_switch, limit=1)
    english, _ = vectors.workload(index, limit=1, space=ENGLISH_ONLY)
    return main + english > 0


def _fill_english(corpus: Corpus, choice: Choice, seconds: float | None) -> None:
    """Keep the English model's vectors beside the multilingual model's, or discard them."""
    index = corpus.index
    calibration = model_choice.english_calibration(index)
    if not model_choice.wants_english_too(choice, corpus.config):
        if calibration:
            with index.writing():
                vectors.discard_english(index)
        return
    if not calibration:
        calibration = calibrate(corpus.models, "english")
        with index.writing():
            index.set_meta("english_model", calibration)
            vectors.start_english(index)
    list(_embed_pending(corpus, _Space(ENGLISH_ONLY, "english", calibration), seconds))


def _calibration(corpus: Corpus, choice: Choice) -> Calibration:
    """Calibrate a new model. The old vectors go only once it is known to work."""
    index = corpus.index
    known = choice.stored.calibration if choice.stored and not choice.is_switch else None
    if known and is_same_model(corpus.models, choice.wanted, known):
        return known
    calibration = calibrate(corpus.models, choice.wanted)
    with index.writing():
        if vectors.any_stored(index):
            vectors.discard_all(index)
        index.set_meta("model", IndexModel(choice.wanted, corpus.config.embedder, calibration))
    return calibration


def _embed_pending(corpus: Corpus, space: _Space, seconds: float | None) -> Iterator[int]:
    """Yield the size of each batch once it is saved."""
    deadline = time.monotonic() + (seconds or float("inf"))
    size = _QUICK_BATCH if seconds else BATCH
    task = "Embedding" if space.tables == MAIN else "Embedding English"
    waiting, _ = vectors.workload(corpus.index, space=space.tables)
    with corpus.progress.task(task, waiting, "passages") as advance:
        while time.monotonic() < deadline:
            batch = vectors.next_pending(corpus.index, size, space.tables)
            if not batch:
                return
            count = _embed_batch(corpus, space, batch)
            advance(count)
            yield count


def _embed_batch(corpus: Corpus, space: _Space, batch: list[PendingText]) -> int:
    """Embed and save a batch. A text that a service refuses waits for the next ingest."""
    from recall.parsing.model_input import embedded_text

    texts = [embedded_text(each.title, each.section, each.text) for each in batch]
    try:
        found = corpus.models.embed(space.model, texts)
    except RefusedError:
        if len(batch) == 1:
            vectors.defer(corpus.index, batch[0])
            return 0
        middle = len(batch) // 2
        return sum(_embed_batch(corpus, space, half) for half in (batch[:middle], batch[middle:]))
    centre = space.calibration.centre
    if any(len(vector) != len(centre) for vector in found):
        raise ModelError("its vectors changed size in mid-run")
    vectors.save(corpus.index, batch, found, centre, space.tables)
    return len(batch)
