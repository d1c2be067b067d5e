"""A note that `recall distill` wrote: one sentence, and then the words that it rests on.

Whatever those say, they set no heading, date, status, tag or link.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from recall.parsing.properties import Properties
from recall.system.escaping import without_escapes


def is_item(properties: Properties) -> bool:
    return {"evidence", "recall_digest"} <= properties.values.keys()


def times_said(properties: Properties) -> int:
    """Count an item's quotations. Any other note has none."""
    return len(properties.all("evidence")) if is_item(properties) else 0


def sentence_of(lines: Sequence[str]) -> str:
    """Read the first paragraph of the body, which is where the user would edit it."""
    paragraph = takewhile(str.strip, dropwhile(lambda line: not line.strip(), lines))
    return without_escapes(re.sub(r"\s+", " ", " ".join(paragraph)).strip())
