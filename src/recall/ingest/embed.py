"""Fills in vectors, newest notes first, in batches that each survive a crash."""

import time

from recall.analysis.embeddable import embedded_text
from recall.config import Config, Provider
from recall.corpus import model_choice
from recall.corpus.model_choice import NONE, IndexModel, model_notice
from recall.errors import ModelError
from recall.models.calibration import Calibration, calibrate, is_same_model
from recall.models.catalog import CATALOG
from recall.models.runner import Runner
from recall.records import IngestReport, Notice
from recall.reporting import Progress
from recall.store import vectors
from recall.store.index import EMBED_LOCK, Index

_BATCH = 192
# What a search takes on, in bytes of text: a few seconds' work for the english model on two cores.
_QUICK_BYTES = 220_000
_BYTES_PER_CALL = 100
_QUICK_SECONDS = 6
_QUICK_BATCH = 32


class Embedding:
    def __init__(self, index: Index, config: Config, runner: Runner, progress: Progress, report: IngestReport) -> None:
        self.index, self.config, self.runner, self.progress, self.report = index, config, runner, progress, report
        self._look()

    def _look(self) -> None:
        self.languages = self.index.totals().languages
        self.stored = model_choice.stored_model(self.index)
        self.wanted = model_choice.wanted_model(self.config, self.stored, self.languages)
        self.is_switch = not self.stored or self.stored.name != self.wanted

    def settle_choice(self) -> None:
        """Record which model is wanted, as long as that discards no vector."""
        has_vectors = bool(self.stored and self.stored.calibration)
        is_recorded = self.stored and not self.is_switch and self.stored.configured == self.config.model
        is_declined = self.config.declined_provider and self.wanted == NONE
        if is_recorded or not self.languages or (self.is_switch and has_vectors) or is_declined:
            return
        with self.index.writing():
            if model_choice.stored_model(self.index) != self.stored:
                return  # another process got there first
            kept = self.stored.calibration if self.stored else None
            self.index.set_meta("model", IndexModel(self.wanted, self.config.model, kept))
        if self.is_switch and model_choice.is_automatic(self.config):
            share = model_choice.foreign_share(self.languages)
            reason = f"{share:.0%} of the passages are not in English" if share > 0.005 else "the notes are in English"
            self.report.notices.append(Notice("model_chosen", f"Using the {self.wanted} model, since {reason}."))
        self._look()

    def fill_if_quick(self) -> None:
        """Embed what is pending only if that is a few seconds' work."""
        count, size = vectors.workload(self.index, self.is_switch, _QUICK_BYTES // _BYTES_PER_CALL + 1)
        slowness = 1 if self.wanted == "english" or isinstance(self.wanted, Provider) else 2.5
        if (size + count * _BYTES_PER_CALL) * slowness <= _QUICK_BYTES:
            self.fill(_QUICK_SECONDS)

    def fill(self, seconds: float | None) -> None:
        """With `seconds`, stop after about that long, and do not wait for another process that is embedding."""
        if not self._has_work():
            return
        with self.index.lock(EMBED_LOCK, None if seconds is None else 0) as is_held:
            self._look()
            if not is_held or not self._has_work():
                return
            try:
                self._embed(self._calibration(), seconds)
            except ModelError as error:
                self.report.notices.append(model_notice(self.wanted, error))
                # Being offline is no failure. A model that the user named and that does not work is one.
                self.report.failed |= self.wanted not in CATALOG

    def _has_work(self) -> bool:
        return self.wanted != NONE and vectors.workload(self.index, self.is_switch, 1)[0] > 0

    def _calibration(self) -> Calibration:
        """The old vectors go only once the new model is known to work."""
        known = self.stored.calibration if self.stored and not self.is_switch else None
        if known and (self.wanted in CATALOG or is_same_model(self.runner, self.wanted, known)):
            return known
        calibration = calibrate(self.runner, self.wanted)
        with self.index.writing():
            if vectors.any_stored(self.index):
                vectors.discard_all(self.index)
            self.index.set_meta("model", IndexModel(self.wanted, self.config.model, calibration))
        return calibration

    def _embed(self, calibration: Calibration, seconds: float | None) -> None:
        deadline = time.monotonic() + (seconds or float("inf"))
        with self.progress.task("Embedding", vectors.workload(self.index, False)[0], "passages") as advance:
            while time.monotonic() < deadline:
                batch = vectors.next_pending(self.index, _QUICK_BATCH if seconds else _BATCH)
                if not batch:
                    break
                found = self.runner.embed(self.wanted, [embedded_text(t.title, t.section, t.text) for t in batch])
                if any(len(vector) != len(calibration.centre) for vector in found):
                    raise ModelError("its vectors changed size in mid-run")
                vectors.save(self.index, batch, found, calibration.centre)
                self.report.embedded += len(batch)
                advance(len(batch))
