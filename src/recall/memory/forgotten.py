"""Tells a forgotten conversation's messages where a fork repeats them. Only digests are kept."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice

from recall.memory.folder import digest
from recall.memory.session_notes import Block, blocks_in, without_layout


def digests_of(note: str) -> list[str]:
    """Digest each message with its conversation's start, which only a fork shares."""
    started = re.search(r"(?m)^started_at: [\"']?([\d:T -]+)", note)
    with suppress(ValueError):
        start = datetime.fromisoformat(started[1].strip() if started else "")
        return [digest_with_start(block, start) for block in blocks_in(note)]
    return [block.released_digest for block in blocks_in(note)]


def digest_with_start(block: Block, start: datetime) -> str:
    return digest(f"{int(start.timestamp())} {without_layout(block.text)}", 8)


def marked(blocks: Iterator[Block], forgotten: Collection[str]) -> Iterator[tuple[Block, bool]]:
    """Yield each block, and whether it repeats a forgotten conversation."""
    if not forgotten:
        yield from ((block, False) for block in blocks)
        return
    opening = list(islice(blocks, 2))
    # Release 1.1 digested the text alone. A stock prompt is no sign of a fork; its reply too is.
    is_old_fork = all(block.released_digest in forgotten for block in opening)
    start = None  # of the forgotten conversation that is being repeated
    has_diverged = False
    for block in chain(opening, blocks):
        when = block.plausible_time
        if when and digest_with_start(block, when) in forgotten:
            start, has_diverged = when, False
        is_known = is_old_fork and block.released_digest in forgotten
        is_known |= start is not None and digest_with_start(block, start) in forgotten
        # A short reply such as "yes" may be said again once the fork goes its own way.
        is_repeat = is_known and (block.is_distinctive or not has_diverged)
        has_diverged |= not is_repeat
        yield block, is_repeat
