"""The nearest word in the notes to one that is in none of them."""

from collections.abc import Callable

from recall.store import fulltext
from recall.store.index import Index
from recall.text.analyzer import fold
from recall.text.lang import ANY

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"


def nearest_word(index: Index, written: str, is_real_word: Callable[[str], bool]) -> str | None:
    """One slip away; else a completion; else, for a long word, two slips away.

    The commoner word wins.

    A real word is taken only for a variant that is one slip away: "colour" for "color", not
    "accident" for "accent".
    """
    word = fold(written)
    if not 4 <= len(word) <= 30 or (written.isupper() and len(word) < 7):
        return None
    if variant := _commonest(fulltext.words_among(index, _one_slip(word))):
        return variant
    further = _commonest(fulltext.words_starting(index, word, len(word) + 1, len(word) + 12))
    further = further or _commonest(_two_slips(index, word) if len(word) >= 8 else {})
    return None if further and is_real_word(word) else further


def _commonest(words: dict[str, int]) -> str | None:
    usable = (word for word in words if word not in ANY.stop_words)
    return min(usable, key=lambda word: (-words[word], len(word), word), default=None)


def _one_slip(word: str) -> set[str]:
    """Most short words are a letter away from some other word, so only the likelier slips count for
    them.
    """
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    letters = {*_ALPHABET, *word}
    likely_mistakes = {
        left + right[1] + right[0] + right[2:] for left, right in splits if len(right) > 1
    }
    if len(word) >= 5:
        likely_mistakes |= {
            left + letter + right for left, right in splits[1:] for letter in letters
        }
        likely_mistakes |= {
            left + right[1:]
            for left, right in splits[1:]
            if right and (len(word) > 5 or right[0] == left[-1])
        }
    if len(word) >= 6:
        likely_mistakes |= {
            left + letter + right[1:]
            for left, right in splits[len(word) < 7 :]
            if right
            for letter in letters
        }
    if len(word) >= 7:
        likely_mistakes |= {word[1:], *(letter + word for letter in letters)}
    return likely_mistakes


def _two_slips(index: Index, word: str) -> dict[str, int]:
    letters = set(word)
    similar = fulltext.words_starting(index, word[:2], len(word) - 2, len(word) + 2)
    return {
        other: n
        for other, n in similar.items()
        if len(letters ^ set(other)) <= 3 and _within(word, other, 2)
    }


def _within(first: str, second: str, edits: int) -> bool:
    """Whether so many insertions, deletions, substitutions and swaps turn one into the other."""
    same = next(
        (n for n, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), None
    )
    if same is None:
        return abs(len(first) - len(second)) <= edits
    first, second = first[same:], second[same:]
    rests = [(first[1:], second), (first, second[1:]), (first[1:], second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return edits > 0 and any(_within(*rest, edits - 1) for rest in rests)
