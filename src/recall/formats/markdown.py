"""Markdown files, which only need decoding."""

from recall.formats import Markdown
from recall.system.encoding import decode


def to_markdown(data: bytes) -> Markdown:
    return Markdown(decode(data))
