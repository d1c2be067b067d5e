"""A map over forked workers that leaves nothing behind when this process is killed.

The standard pools will not do: their workers outlive a killed parent, and would keep its lock on
the index.
"""

import fcntl
import gc
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import starmap
from typing import BinaryIO, NoReturn, TypeVar

from recall.system.processes import forkable_cores

Job = TypeVar("Job")
Result = TypeVar("Result")
WORTH_FORKING = 4  # jobs, each of a twentieth of a second or more
_MAX_WORKERS = 4  # more would only wait for the one process that writes


@contextmanager
def mapped(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Iterator[Result]]:
    """The results in order. Whatever a worker fails to deliver is worked out here."""
    count = min(forkable_cores(), _MAX_WORKERS)
    with ExitStack() as stack:
        pipes: list[BinaryIO] = []
        if count > 1 and len(jobs) >= WORTH_FORKING:
            with suppress(OSError):
                pipes = [
                    stack.enter_context(_worker(work, jobs[first::count])) for first in range(count)
                ]

        def result(number: int, job: Job) -> Result:
            if pipes:
                with suppress(EOFError, pickle.UnpicklingError):
                    delivered: Result = pickle.load(pipes[number % count])  # from our own child
                    return delivered
            return work(job)

        yield starmap(result, enumerate(jobs))


@contextmanager
def _worker(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[BinaryIO]:
    reading, writing = os.pipe()
    with suppress(AttributeError, OSError):  # room to work ahead while a batch is being written
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
    child = os.fork()
    if not child:
        _deliver(work, jobs, writing)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe:
            yield pipe
    finally:
        with suppress(ChildProcessError):
            os.waitpid(child, 0)  # with the pipe closed, it ends at its next write


def _deliver(work: Callable[[Job], Result], jobs: Sequence[Job], descriptor: int) -> NoReturn:
    try:
        gc.freeze()  # collecting what was inherited would copy the parent's pages
        os.closerange(0, descriptor)
        os.closerange(descriptor + 1, descriptor + 4096)
        with open(descriptor, "wb") as pipe:
            for job in jobs:
                pickle.dump(work(job), pipe)
                pipe.flush()
    finally:
        os._exit(0)
