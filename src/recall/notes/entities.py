"""Entities, and the notes that are about one.

Links, tags and declared names are stored with their note. Plain mentions are looked up when asked
for, so they count whichever note came first, and one changed note costs one note's work.
"""

import re
from collections import Counter
from typing import NamedTuple

from recall.notes import phrases
from recall.notes.excerpts import Match
from recall.store import graph
from recall.store.fulltext import PassageText
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE, Selection, selected_notes
from recall.text.analyzer import fold, is_unspaced, name_key

OWN_PAGE, LINKS_TO, MENTIONS = "own page", "links to", "mentions"
RECURRING = 2  # notes in which a name from running text must stand before it is an entity
_MOSTLY_CAPITALISED = 0.6
_MAX_SPELLINGS = 12


class ResolvedEntity(NamedTuple):
    """An entity under all of its names."""

    name: str
    keys: frozenset[str]
    spellings: list[str]
    pages: list[int]
    uses: list[graph.NameUse]

    @property
    def is_guessed(self) -> bool:
        """Whether only capital letters in running text speak for it."""
        return not self.pages and all(use.how == "name" for use in self.uses)


class EntityLink(NamedTuple):
    """How a note is about an entity."""

    relation: str
    passage_id: int | None
    passages: int


def resolve(index: Index, name: str) -> ResolvedEntity:
    """A name that nothing declares resolves to itself, so that it can still be looked up."""
    key = name_key(name)
    answering = graph.names_with(index, [key])
    pages = sorted({use.note_id for use in answering})
    own = graph.names_of(index, pages) if len(pages) == 1 else answering
    is_alias = any(use.how == "alias" for use in own)
    names = [
        use for use in own if use.key == key or use.how in ("alias", "page", "path") or is_alias
    ]
    keys = frozenset({key, *(use.key for use in names)})
    uses = graph.mentions_with(index, keys)
    written = Counter(use.name for use in (*uses, *names) if use.how not in ("path", "slug"))
    written = Counter(
        {name: count for name, count in written.items() if "/" not in name} or written
    )
    # Where a name is known with capitals, its lower-case form is likely to be an ordinary word.
    capitalised = {name_key(spelling) for spelling in written if spelling != spelling.lower()}
    spellings = sorted(
        (
            spelling
            for spelling in written
            if spelling != spelling.lower() or name_key(spelling) not in capitalised
        ),
        key=lambda spelling: (-written[spelling], spelling),
    )
    page_keys = [use.key for how in ("title", "page") for use in names if use.how == how]
    shown = next(
        (
            spelling
            for wanted in (*page_keys, key)
            for spelling in spellings
            if name_key(spelling) == wanted
        ),
        name,
    )
    return ResolvedEntity(shown, keys, spellings[:_MAX_SPELLINGS] or [name], pages, uses)


def mention_pattern(spellings: list[str], any_case: bool = False) -> re.Pattern[str]:
    """One capitalised word must keep its capital, as "a solid breakfast" is not about Solid."""
    alternatives = []
    for spelling in sorted(spellings, key=len, reverse=True):
        words = re.split(r"[\s_-]+", spelling.strip())
        body = r"[\s_-]{1,3}".join("".join(map(_any_accent, word)) for word in words)
        keeps_case = (
            len(words) == 1 and spelling.isalpha() and (spelling.istitle() or spelling.isupper())
        )
        body = (
            f"{body}|{re.escape(spelling.upper())}"
            if keeps_case and not any_case
            else f"(?i:{body})"
        )
        edge = "[0-9A-Za-zÀ-ÿĀ-ԯ]"
        before, after = (not is_unspaced(character) for character in (spelling[0], spelling[-1]))
        alternatives.append(f"{f'(?<!{edge})' * before}(?:{body}){f'(?!{edge})' * after}")
    return re.compile("|".join(alternatives))


def _any_accent(character: str) -> str:
    """Íñigo is often typed Inigo."""
    plain = fold(character).upper() if character.isupper() else fold(character)
    return (
        re.escape(character)
        if plain == character or len(plain) != 1
        else f"[{re.escape(character + plain)}]"
    )


def mention_matches(entity: ResolvedEntity, text: str) -> list[Match]:
    found = list(mention_pattern(entity.spellings).finditer(text))
    found = found or list(mention_pattern(entity.spellings, any_case=True).finditer(text))
    return [Match(*match.span(), match[0], 1) for match in found]


def entity_links(
    index: Index, entity: ResolvedEntity, selection: Selection, limit: int = -1
) -> dict[int, EntityLink]:
    """The selected notes that are about the entity.

    `limit` bounds the passages that are read for each spelling.
    """
    found = _plain_mentions(index, entity, selection, limit)
    stated = {use.note_id: MENTIONS for use in entity.uses}
    stated |= {use.note_id: LINKS_TO for use in entity.uses if use.how != "name"}
    stated |= dict.fromkeys(entity.pages, OWN_PAGE)
    for note_id in stated if selection.is_everything else selected_notes(index, selection, stated):
        found[note_id] = found.get(note_id, EntityLink("", None, 1))._replace(
            relation=stated[note_id]
        )
    return found


def _plain_mentions(
    index: Index, entity: ResolvedEntity, selection: Selection, limit: int
) -> dict[int, EntityLink]:
    rows = _passages_with_words(index, entity, selection, limit)
    pattern = mention_pattern(entity.spellings)
    matching = [row for row in rows if pattern.search(row.text)]
    if not matching and not entity.uses and not entity.pages:
        pattern = mention_pattern([fold(spelling) for spelling in entity.spellings], any_case=True)
        matching = [row for row in rows if pattern.search(fold(row.text))]
    found: dict[int, EntityLink] = {}
    for passage_id, note_id, *_ in sorted(matching, key=lambda row: (-row.moment, row.id)):
        link = found.get(note_id, EntityLink(MENTIONS, passage_id, 0))
        found[note_id] = link._replace(passages=link.passages + 1)
    return found


def is_name(index: Index, entity: ResolvedEntity) -> bool:
    """A guessed name that is mostly written in lower case is an ordinary word that stood in a
    title.
    """
    if not entity.is_guessed:
        return True
    text = "\n".join(row.text for row in _passages_with_words(index, entity, EVERY_PASSAGE, 300))
    written = mention_pattern(entity.spellings, any_case=True).findall(text)
    return sum(not each.islower() for each in written) >= _MOSTLY_CAPITALISED * len(written)


def _passages_with_words(
    index: Index, entity: ResolvedEntity, selection: Selection, limit: int
) -> list[PassageText]:
    found = {}
    for wording in dict.fromkeys(map(fold, entity.spellings)):
        for row in phrases.candidates(index, wording, selection, limit):
            if row.is_properties:  # a property's key mentions nothing
                row = row._replace(text=re.sub(r"(?m)^[^:\n]{1,80}: ", "", row.text))
            found[row.id] = row
    return list(found.values())
