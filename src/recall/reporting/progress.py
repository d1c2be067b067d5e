"""How long-running work tells a front end where it stands."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Progress:
    """Shows nothing. Subclass it to draw a bar."""

    def announce(self, message: str) -> None:
        """Something large is about to be downloaded."""

    @contextmanager
    def task(self, label: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
        """Yield a function to call with each amount of work done."""
        yield lambda amount: None
