"""What a prompt asks, and whether a note clearly bears on that.

Most prompts are about the work in hand, and deserve silence.
"""

import re

from recall.parsing.item import is_item
from recall.parsing.properties import Properties
from recall.results import Hit
from recall.search.options import without_syntax
from recall.search.parameters import HOOK_FROM, HOOK_SURE_FROM
from recall.text.analyzer import analyze, character_pairs, fold, is_unspaced, stems, tokens
from recall.text.lang import ANY

_LONGEST_REQUEST = 600  # characters
_OPENING_LINES = 4
_NOT_PROSE = r"^/\S+|[`'\"]?(?:https?:/|~|\.{1,2})?(?<![\w>])/\S+/\S+"  # a command's name, a path
# Any session says these, so they are no sign of a subject.
_EVERYDAY = set(analyze(" ".join(ANY.everyday), "english").split())


def requests_in(prompt: str) -> list[str]:
    """List what to search for: how the prompt opens, and a question after any pasted text."""
    lines = [line for line in prompt.strip().split("\n") if any(map(str.isalpha, line))]
    opening = next((line for line in lines[:_OPENING_LINES] if subjects(_prose(line))), "")
    texts = [line for line in lines[-1:] if _is_question(line)]
    texts.append(opening or "".join(lines[:1]))
    requests = dict.fromkeys(map(_prose, texts))
    return [text for text in requests if subjects(text) or len(_words(text)) > 1]


def _prose(line: str) -> str:
    return without_syntax(re.sub(_NOT_PROSE, " ", line[:_LONGEST_REQUEST]))


def _words(text: str) -> set[str]:
    words = []
    for token in tokens(text):
        if is_unspaced(token):
            for run in re.sub(ANY.particles, " ", token).split():
                pairs = enumerate(character_pairs(run))
                words += [
                    pair for at, pair in pairs if not re.search(ANY.grammar, run[at : at + 2])
                ]
        elif fold(token) not in ANY.stop_words and len(token) > 1:
            words.append(stems(token, "english")[0])
    return {word for word in words if any(map(str.isalpha, word))}


def subjects(text: str) -> set[str]:
    return _words(text) - _EVERYDAY


def is_rule(hit: Hit) -> bool:
    """Tell whether a note says how things are to be done, which an order may run against."""
    return hit.kind in ("preference", "warning") or is_item(Properties(hit.frontmatter))


def bears_on(hit: Hit, request: str) -> bool:
    wanted = subjects(request)
    if is_rule(hit):
        said = hit.title if is_item(Properties(hit.frontmatter)) else f"{hit.title} {hit.snippet}"
        return hit.score >= (HOOK_FROM if wanted & subjects(said) else HOOK_SURE_FROM)
    shared = len(wanted & subjects(f"{hit.title} {hit.section} {hit.snippet}"))
    has_the_words = bool(wanted) and 2 * shared >= len(wanted) and hit.score >= HOOK_FROM
    # A session's talk answers questions about the past. Beside an order it is only noise.
    if hit.kind == "session":
        is_clear = shared == len(wanted) > 1 or hit.score >= HOOK_SURE_FROM
        return has_the_words and is_clear and shared > 1 and _is_question(request)
    return has_the_words or (hit.score >= HOOK_SURE_FROM and len(wanted) > 1)


def _is_question(text: str) -> bool:
    """In a long prompt, "what" and "which" are no sign of one."""
    folded = fold(text).strip()
    find = re.match if folded.isascii() else re.search
    return folded.endswith("?") or find(ANY.question, folded) is not None
