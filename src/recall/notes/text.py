"""A note's text as its file has it now. A document's is taken from the index while that holds."""

from recall.errors import RecallError, UnusableFileError
from recall.formats import is_extracted
from recall.sources.files import content_digest, read_bytes, to_text
from recall.store.index import Index
from recall.store.notes import extracted_text
from recall.system import masking


def current_text(index: Index | None, path: str, data: bytes, *, redact: bool) -> str:
    """Raises UnusableFileError."""
    if index and is_extracted(path) and (kept := extracted_text(index, path, content_digest(data))):
        return masking.redact(kept) if redact else kept
    return to_text(path, data, redact)


def text_of(index: Index, path: str, *, redact: bool) -> str:
    try:
        data, _ = read_bytes(path)
        return current_text(index, path, data, redact=redact)
    except (OSError, UnusableFileError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        advice = "Check that its source is mounted."
        raise RecallError(f"Cannot read {path} ({reason}). {advice}") from None
