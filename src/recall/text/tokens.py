"""Estimates how much of a language model's context a text takes."""

import math
import re

from recall import limits
from recall.text.languages import UNSPACED


def cost(text: str) -> int:
    """Count characters, where one of Chinese or Japanese counts as a whole token."""
    wide = 0 if text.isascii() else len(re.findall(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]", text))
    return len(text) + wide * (limits.CHARACTERS_PER_TOKEN - 1)


def estimate_tokens(text: str) -> int:
    return math.ceil(cost(text) / limits.CHARACTERS_PER_TOKEN)
