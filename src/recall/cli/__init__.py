"""The command line: parse, call the facade, print. The exit status is decided here alone."""

import gc
import os
import sys
from typing import NoReturn

from recall.errors import RecallError, UsageError


def main() -> NoReturn:
    if sys.getfilesystemencoding() == "ascii" and not getattr(sys, "frozen", False):
        # Arguments and file names are UTF-8 in practice, and must read the same under cron as in a
        # shell.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Start-up makes many objects and no garbage, so collecting during it is time lost.
    gc.set_threshold(100_000)
    # numpy's threads would only spin: the models are run one to a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = _run(sys.argv[1:])
    if "multiprocessing" in sys.modules and status != 130:  # it has semaphores to remove
        sys.exit(status)
    # Everything is flushed and closed; tearing the interpreter down would add a tenth.
    os._exit(status)


def _run(arguments: list[str]) -> int:
    try:
        from recall.cli import output
        from recall.cli.commands import run

        output.use_utf8()
        try:
            run(arguments)
        except SystemExit as stop:
            # Which typer would count as a failure.
            is_closed_pipe = isinstance(stop.__context__, BrokenPipeError)
            return stop.code if isinstance(stop.code, int) and not is_closed_pipe else 0
        except RecallError as error:
            output.say(f"recall: {error}", "red")
            return 2 if isinstance(error, UsageError) else 1
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
        return 0
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as head, has all that it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0
    except Exception as error:
        if os.environ.get("RECALL_DEBUG"):
            raise
        advice = "" if isinstance(error, OSError) else " This is a bug; RECALL_DEBUG=1 shows where."
        os.write(
            2, f"recall: {type(error).__name__}: {ascii(str(error))[1:-1]}.{advice}\n".encode()
        )
        return 1
