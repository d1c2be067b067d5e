"""Finds out whether the index matches the files, and has the differences written."""

from recall.corpus import Corpus
from recall.index.plan import fingerprint_of, plan_reading, recipe
from recall.results import IngestReport
from recall.sources.discover import Listing
from recall.store import documents
from recall.store.index import EMBED_LOCK, KEYWORD_LOCK, Index

_BYTES_PER_FILE = 2000  # what opening one costs


def is_ready(index: Index) -> bool:
    """Tell whether the keywords of a first index are complete."""
    return index.last_sync() is not None


def missing_sources(index: Index) -> list[str]:
    last = index.last_sync()
    return last.missing if last else []


def sync(
    corpus: Corpus,
    *,
    prune: bool = False,
    timeout: float | None = None,
    max_bytes: int | None = None,
) -> IngestReport:
    """Bring the keywords up to date.

    Nothing is done if another writer outlasts `timeout`, or if there is over `max_bytes` to read.
    """
    index, config = corpus.index, corpus.config
    generation = index.generation()
    last = index.last_sync()
    listing = Listing(config)
    if last and last.fingerprint == fingerprint_of(listing, config) and not prune:
        return IngestReport(unchanged=last.notes, missing_sources=last.missing)
    if max_bytes is not None and _bytes_to_read(corpus, listing) > max_bytes:
        message = "The index is behind the notes. `recall ingest` brings it up to date."
        corpus.notices.add("behind", message)
        return IngestReport(unchanged=last.notes if last else 0)
    if not last and max_bytes is None:
        timeout = None  # a first index is worth waiting for
    with index.lock(KEYWORD_LOCK, timeout) as is_held:
        if not is_held:
            message = "Another recall is updating the index; the latest edits may not show yet."
            corpus.notices.add("busy", message)
            return IngestReport(missing_sources=missing_sources(index))
        if index.generation() != generation:  # the listing may be older than what was written
            listing = Listing(config)
        from recall.index.write import update  # the parsers, which an unchanged corpus spares

        return update(corpus, listing, prune=prune)


def rebuild(corpus: Corpus, *, prune: bool) -> IngestReport:
    """Read every note anew."""
    from recall.index.write import update

    with corpus.index.lock(EMBED_LOCK), corpus.index.lock(KEYWORD_LOCK):
        return update(corpus, Listing(corpus.config), prune=prune, rebuild=True)


def purge(index: Index, paths: list[str]) -> None:
    """Take notes out. The first sync that finds their files gone leaves no trace of them."""
    with index.lock(KEYWORD_LOCK), index.writing():
        documents.remove(index, paths)
        index.set_meta("purged", sorted({*paths, *(index.meta("purged") or ())}))
        index.mark_out_of_sync()


def _bytes_to_read(corpus: Corpus, listing: Listing) -> int:
    known = documents.file_states(corpus.index)
    problems = documents.problems(corpus.index)
    jobs, _ = plan_reading(listing, known, problems, recipe(corpus.config), lambda path: True)
    return sum(job.size + _BYTES_PER_FILE for job in jobs)
