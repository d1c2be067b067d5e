"""recall hook"""

import json
import os
import signal
import sys
from typing import Annotated

from recall.agents import registry
from recall.agents.events import read_event
from recall.cli import output
from recall.cli.options import Corpus
from recall.cli.parser import Option, flatten, parse_fast
from recall.errors import NoCorpusError, UsageError
from recall.memory.failures import log_failure

_TIMEOUT_SECONDS = 8  # the agent allows ten
_LONGEST_EVENT = 64 * 1024 * 1024


class _OutOfTime(BaseException):
    """No Exception, so that nothing on the way takes it for a failure of its own."""


def hook(
    corpus: Corpus,
    capture: Annotated[str | None, Option(hidden=True)] = None,  # how a hook starts its slow part
    ended: Annotated[bool, Option("--ended", hidden=True)] = False,
    agent: Annotated[str | None, Option(hidden=True)] = None,  # where its events do not tell
) -> None:
    """Answer an agent's hook event, read from stdin.

    `recall install` sets this up. It always exits 0.
    """
    if capture is not None:
        signal.alarm(0)
        os.nice(10)
        recall = corpus(quiet=True, discover=False, for_agent=True)
        for failure in recall.capture(capture, has_ended=ended):
            log_failure(failure)
        return
    if sys.stdin.isatty():
        output.say("This reads an agent's hook event on stdin. `recall install` sets it up.")
        return
    event = json.loads(
        sys.stdin.buffer.read(_LONGEST_EVENT).decode("utf-8-sig", "replace").strip() or "{}"
    )
    if not isinstance(event, dict):
        raise UsageError("The event is no JSON object.")
    context = (
        corpus(quiet=True, keep_warm=True, discover=False, for_agent=True).hook(event)
        if event
        else ""
    )
    if context and (sent := read_event(event)):
        sender = registry.installable(agent) if agent else sent.agent
        output.write_json(sender.hook_reply(sent.name, context), "json", on_one_line=True)


def run_never_failing(words: list[str]) -> None:
    """Status 2 would reject the person's prompt, and anything on stderr may be shown to them."""

    if os.environ.get("RECALL_HOOKS") == "off":  # the agent is serving as recall's language model
        return

    def give_up(*_: object) -> None:
        raise _OutOfTime(f"no answer within {_TIMEOUT_SECONDS} seconds")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(_TIMEOUT_SECONDS)
    try:
        command, parameters = flatten(hook)
        values = parse_fast([piece for word in words for piece in _split(word)], parameters)
        if values is None:
            raise UsageError(
                f"`recall hook {' '.join(words)}` is not understood. Run `recall install` again."
            )
        command(**values)
    except NoCorpusError:
        pass
    except BaseException as error:
        log_failure(f"{type(error).__name__}: {error}")
    finally:
        signal.alarm(0)


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]
