"""Which model an index has, and which it should have."""

from typing import Any, NamedTuple

from recall.config import Config, Provider
from recall.corpus import Corpus
from recall.errors import DamagedIndexError
from recall.models.calibration import Calibration
from recall.models.catalog import ModelName, label
from recall.reporting import Notices
from recall.store import vectors
from recall.store.index import Index
from recall.text.languages import ENGLISH

NONE = "none"
_FOREIGN_SHARE = 0.05
_ENGLISH_SHARE = 0.3


class IndexModel(NamedTuple):
    name: ModelName
    configured: ModelName  # what the config said then, by which to tell that it now names another
    # None until the model has run, and so while there are no vectors.
    calibration: Calibration | None


class Choice(NamedTuple):
    stored: IndexModel | None
    wanted: ModelName
    languages: dict[str, int]  # passages in each

    @property
    def is_switch(self) -> bool:
        return not self.stored or self.stored.name != self.wanted


def read_choice(corpus: Corpus) -> Choice:
    stored = stored_model(corpus.index)
    languages = corpus.index.totals().languages
    return Choice(stored, wanted_model(corpus.config, stored, languages), languages)


def to_record(choice: Choice, config: Config) -> IndexModel | None:
    """What the index should say of its model from now on, if that is new and discards no vector."""
    calibration = choice.stored.calibration if choice.stored else None
    is_recorded = (
        choice.stored and not choice.is_switch and choice.stored.configured == config.embedder
    )
    is_declined = config.declined_provider and choice.wanted == NONE
    would_discard = choice.is_switch and calibration
    if is_recorded or is_declined or would_discard or not choice.languages:
        return None
    return IndexModel(choice.wanted, config.embedder, calibration)


def stored_model(index: Index) -> IndexModel | None:
    stored = index.meta("model")
    if not stored:
        return None
    try:
        return IndexModel(
            _name(stored[0]), _name(stored[1]), Calibration(*stored[2]) if stored[2] else None
        )
    except (TypeError, LookupError) as error:
        raise DamagedIndexError(
            "The index's record of its model is damaged. `recall ingest` builds it anew."
        ) from error


def _name(value: Any) -> ModelName:
    return value if isinstance(value, str) else Provider(*value)


def foreign_share(languages: dict[str, int]) -> float:
    return 1 - languages.get(ENGLISH, 0) / sum(languages.values()) if languages else 0


def suited_model(languages: dict[str, int]) -> str:
    return "multilingual" if foreign_share(languages) > _FOREIGN_SHARE else "english"


def is_automatic(config: Config) -> bool:
    return (config.model_from_environment or config.embedder) == "auto"


def wanted_model(config: Config, stored: IndexModel | None, languages: dict[str, int]) -> ModelName:
    """An index keeps its model until another is named: a variable that is missing under cron names
    none.
    """
    named = config.model_from_environment
    if stored and not named:
        is_remote = isinstance(stored.name, Provider)
        if is_remote and (stored.name == config.declined_provider or not config.index_is_trusted):
            return NONE  # its vectors stay for when the user allows it again
        if stored.configured == config.embedder:
            return stored.name
    named = named or config.embedder
    if named != "auto":
        return named
    return (
        stored.name
        if stored and isinstance(stored.name, str) and stored.name != NONE
        else suited_model(languages)
    )


def usable_model(choice: Choice) -> IndexModel | None:
    """The model to embed queries with: that of the stored vectors, unless the user has turned it
    off.
    """
    stored, wanted, _ = choice
    if not stored or not stored.calibration or wanted == NONE:
        return None
    return stored if stored.name == wanted or isinstance(stored.name, str) else None


def wants_english_too(choice: Choice, config: Config) -> bool:
    """The multilingual model reads English less well, so `auto` keeps the English model for a
    mostly English corpus.
    """
    is_mostly_english = foreign_share(choice.languages) <= 1 - _ENGLISH_SHARE
    return (
        is_automatic(config)
        and choice.wanted == "multilingual"
        and bool(choice.languages)
        and is_mostly_english
    )


def english_calibration(index: Index) -> Calibration | None:
    """Of the English model, where the index has its vectors beside the multilingual model's."""
    stored = index.meta("english_model")
    return Calibration(*stored) if stored else None


def report_unavailable(model: ModelName, error: Exception, notices: Notices) -> None:
    if not notices.has("no_model"):
        cause = f"The model {label(model)} is not available: {str(error).rstrip('.')}"
        notices.add("no_model", f"{cause}. Searches use keywords until `recall ingest` can use it.")


def pending_passages(index: Index, choice: Choice) -> int:
    """Passages with no vector from the model that is wanted."""
    if choice.wanted == NONE:
        return 0
    return sum(choice.languages.values()) if choice.is_switch else vectors.pending_passages(index)
