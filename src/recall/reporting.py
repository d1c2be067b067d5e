"""What the user is told beside the answer: notices and progress."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from recall.results import Item, Notice, Results
from recall.system.variables import as_written, reportable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Notices:
    def __init__(self, earlier: Iterable[Notice] = ()) -> None:
        self._notices = dict.fromkeys(earlier)  # in order, each once
        self._missing_sources: list[str] = []
        self.hidden: dict[str, int] = {}
        self.pending = 0
        self.matching = 0

    def __iter__(self) -> Iterator[Notice]:
        return iter(self._notices)

    def add(self, code: str, message: str) -> None:
        self._notices[Notice(code, as_written(message))] = None

    def extend(self, notices: Iterable[Notice]) -> None:
        self._notices |= dict.fromkeys(notices)

    def drop(self, *codes: str) -> None:
        self._notices = {notice: None for notice in self._notices if notice.code not in codes}

    def has(self, *codes: str) -> bool:
        return any(notice.code in codes for notice in self._notices)

    def add_missing_sources(self, paths: Iterable[str]) -> None:
        self._missing_sources = list(map(reportable, paths))
        for path in self._missing_sources:
            self.add(
                "missing_source",
                f"The source {path} is missing or empty; any notes indexed from it are kept. "
                "Mount it or mend the path, or drop them with `recall ingest --prune`.",
            )

    def add_hidden(self, by_reason: Mapping[str, int]) -> None:
        self.hidden = dict(by_reason)
        for reason, count in sorted(by_reason.items()):
            hidden = counted(count, f"{reason} note")
            self.add(f"hidden_{reason}", f"{hidden} hidden; add --include-{reason} to see all.")

    def results(self, items: Iterable[Item]) -> Results[Item]:
        results = Results(items, self)
        results.hidden = self.hidden
        results.pending = self.pending
        results.matching = self.matching
        results.missing_sources = self._missing_sources
        return results


class Progress:
    """Shows nothing. Subclass it to draw a bar."""

    def announce(self, message: str) -> None:
        """Something large is about to be downloaded."""

    @contextmanager
    def waiting(self, label: str) -> Iterator[None]:
        """Something is awaited whose length is not known."""
        yield

    @contextmanager
    def task(self, label: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
        """Yield a function to call with each amount of work done."""
        yield lambda amount: None
