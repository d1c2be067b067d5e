"""The context for a question: its passages, and a word of warning where they are only the nearest."""

from collections.abc import Sequence

from recall.answers.packing import pack
from recall.answers.quotes import rendered
from recall.reporting import Notices
from recall.search.pipeline import Found
from recall.views import Context

_WEAK = "No strong match: this may not be in the notes. The nearest passages follow.\n\n"
_NOTHING = "No note matches."
_NO_ROOM = "No passage fits. Allow more tokens."
_CHARACTERS_PER_NOTE = 750


def notes_considered(budget: int) -> int:
    return min(max(budget // _CHARACTERS_PER_NOTE, 3), 40)


def of_question(found: Sequence[Found], budget: int, notices: Notices) -> Context:
    is_weak = not found or found[0].hit.weak
    warning = _WEAK if is_weak else ""
    quotes = pack(found, budget - len(warning))
    text = warning + rendered(quotes) if quotes else _NO_ROOM if found and not is_weak else _NOTHING
    return Context(text, quotes, is_weak, list(notices))
