"""Compares a conversation with the messages that its notes hold already."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from recall import limits
from recall.memory.folder import read_note, without_digest
from recall.memory.session_notes import Block, blocks_in, is_of_first_form, without_layout
from recall.system.masking import MASK, redact


class HeldMessages:
    """A transcript may shrink or branch. What the notes hold stays, and what they lack is added."""

    def __init__(self, notes: Sequence[Path], logged: Counter[str]) -> None:
        self._counts: Counter[str] = Counter()  # by digest, since a conversation can be gigabytes
        # Messages that another release may have masked otherwise, by the digest of the one before.
        self._masked: dict[str | None, list[str]] = defaultdict(list)
        self._previous: str | None = None  # the held message that was paired off last
        self._is_edited = False
        self._endings: list[str] = []  # each edited note's last message, with any remarks below it
        self._is_outdated = False
        self._whole: list[Block] | None = [] if len(notes) == 1 else None

        previous = None
        for note in notes:
            text = read_note(note)
            if without_digest(text) is None:
                self._is_edited = True
                self._endings += [block.text for block in blocks_in(text)][-1:]
            self._is_outdated |= is_of_first_form(text)
            has_secret = redact(text) != text
            for block in blocks_in(text):
                if MASK in block.text or (has_secret and redact(block.text) != block.text):
                    self._masked[previous].append(block.text)
                previous = block.digest
                self._counts[previous] += 1
        if self._is_edited:
            self._counts |= logged  # what the user took out is not to come back
        # Release 1.1 kept no log, so there the order of the messages has to tell.
        self._has_unknown_edits = self._is_edited and not logged

    def new_among(self, blocks: Iterable[Block]) -> Iterator[list[Block]]:
        """Yield the messages to add, about a note's worth at a time."""
        new: list[Block] = []
        rewinds: list[int] = []  # their places among the new
        size = 0
        follows_new = False
        for block in blocks:
            is_held = self._pair_off(block)
            self._is_outdated |= is_held and bool(new)
            if self._whole is not None:
                self._whole.append(block)
            if block.is_rewind:
                if not is_held:
                    rewinds.append(len(new))
                    new.append(block)
                continue
            # A short message after a new one is new too, though its words were said before.
            is_said_again = follows_new and not block.is_distinctive and not self._has_unknown_edits
            follows_new = not is_held or is_said_again
            if follows_new:
                new.append(block)
                size += len(block.text.encode())
            elif self._has_unknown_edits:  # what is missing before a held message was taken out
                new, size, rewinds = [], 0, []
            # At the note's end, a mark from before a held message would take back other messages.
            while rewinds and not follows_new:
                del new[rewinds.pop()]
            if size >= limits.SESSION_NOTE_BYTES:
                self._whole = None
                yield new
                new, size, rewinds = [], 0, []
        if new and not self.replacement():
            yield new

    def replacement(self) -> list[Block] | None:
        """Return the whole conversation, if its one note should be written anew and loses nothing.

        That is so where an earlier release wrote it in another form, or dropped or masked more.
        """
        holds_more = any(self._counts.values())
        if self._is_outdated and not holds_more and not self._is_edited:
            return self._whole
        return None

    def _pair_off(self, block: Block) -> bool:
        """Pair a message with one that is held, if there is one left."""
        held = block.digest
        if not self._counts[held]:
            masked = self._masked.get(self._previous, ())
            alike = [
                Block(text, None).digest for text in masked if _differ_in_masks(text, block.text)
            ]
            alike += [
                Block(text, None).digest
                for text in self._endings
                if text.startswith((f"{block.text}\n", f"{block.escaped or block.text}\n"))
            ]
            left = [each for each in alike if self._counts[each]]
            if not left:
                return False
            held = left[0]
            self._is_outdated = True
        self._counts[held] -= 1
        self._previous = held
        return True


def _differ_in_masks(held: str, said: str) -> bool:
    """Tell whether `said` has all of the held text around its masks, in order."""
    first, *rest = without_layout(redact(held)).split(MASK)
    said = without_layout(said)
    if not rest or not said.startswith(first) or not said.endswith(rest[-1]):
        return False
    place = len(first)
    for piece in rest:
        place = said.find(piece, place)
        if place < 0:
            return False
        place += len(piece)
    return True
