"""The progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from recall.cli.output import say
from recall.reporting import Progress

_WORTH_A_BAR = 0.25  # seconds; quicker work neither flickers nor pays for importing rich


def for_stderr(announces: bool) -> Progress | None:
    """Draw a bar on a terminal. Elsewhere, with `announces`, only say what is to be downloaded."""
    if sys.stderr.isatty():
        return Bar()
    return Announcer() if announces else None


class Announcer(Progress):
    def announce(self, message: str) -> None:
        say(message, "dim")


class Bar(Announcer):
    @contextmanager
    def waiting(self, label: str) -> Iterator[None]:
        from rich import progress
        from rich.console import Console

        columns = (
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}…", markup=False),
            progress.TimeElapsedColumn(),
        )
        console = Console(stderr=True)
        with progress.Progress(
            *columns, console=console, transient=True, redirect_stdout=False
        ) as line:
            line.add_task(label, total=None)
            yield

    @contextmanager
    def task(self, label: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
        started, done = time.monotonic(), 0
        draw: Callable[[int, float], None] | None = None
        with ExitStack() as stack:

            def advance(amount: int) -> None:
                nonlocal done, draw
                done += amount
                elapsed = time.monotonic() - started
                if not draw and elapsed > _WORTH_A_BAR and done < total:
                    draw = stack.enter_context(_drawn(label, total, unit))
                if draw:
                    draw(done, done / elapsed)

            yield advance


@contextmanager
def _drawn(label: str, total: int, unit: str) -> Iterator[Callable[[int, float], None]]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn() if unit == "bytes" else progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[rate]}", style="dim"),
        progress.TextColumn("ETA", style="dim"),
        progress.TimeRemainingColumn(compact=True),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total, rate="")

        def draw(done: int, rate: float) -> None:
            bar.update(
                task,
                completed=done,
                rate=f"{rate / 1e6:.1f} MB/s" if unit == "bytes" else f"{rate:,.0f} {unit}/s",
            )

        yield draw
