"""Markdown and plain text, which only need decoding."""

from recall.system.encoding import decode


def to_markdown(data: bytes) -> str:
    return decode(data)
