"""What an agent should know as it starts work on a project."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recall.answers.quotes import cost
from recall.notes.excerpts import excerpt_fields, snippet_of
from recall.notes.visibility import Visibility
from recall.parsing.inline import has_no_words
from recall.parsing.records import Passage
from recall.parsing.status import NOT_IN_FORCE
from recall.results import DATE_LABELS, Excerpt, Quote
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE, Criteria, notes_with_any, select
from recall.system.escaping import block_quote, code_span, escape_markdown
from recall.text import cues
from recall.text.analyzer import fold

_LOOKED_AT = 30  # passages of a note


class Section(NamedTuple):
    heading: str
    kinds: tuple[str, ...]
    limit: int
    share: float  # of the budget, with the sections before it


_SECTIONS = (
    Section("Preferences and warnings", ("preference", "warning", "feedback", "user"), 25, 0.45),
    Section("Current decisions", ("decision",), 12, 0.75),
    Section("Facts", ("fact", "project"), 6, 0.8),
    Section("Last sessions", ("session",), 3, 1),
)


class Scope(NamedTuple):
    projects: list[str]
    folders: list[str]  # notes in these that name no project count as its own
    session_id: str | None = None  # of the session that is asking


def briefing(
    index: Index, criteria: Criteria, visibility: Visibility, where: Scope, budget: int
) -> tuple[str, list[Quote]]:
    text = ""
    quotes: list[Quote] = []
    for section in _SECTIONS:
        heading = f"## {section.heading}\n"
        for excerpt in _excerpts(index, criteria, visibility, where, section):
            entry = heading + _entry(excerpt)
            if cost(text + entry) <= budget * (section.share if quotes else 1):
                text += entry
                quotes.append(Quote.of(excerpt))
                heading = ""
    return text.rstrip(), quotes


def _entry(excerpt: Excerpt) -> str:
    date = DATE_LABELS.get(excerpt.date_source, "") + excerpt.date
    is_named_apart = excerpt.title.rstrip("…") not in excerpt.snippet and excerpt.title != excerpt.slug
    labels = [code_span(excerpt.citation), date, *([escape_markdown(excerpt.title[:100])] if is_named_apart else [])]
    return f"{' · '.join(labels)}\n{block_quote(excerpt.snippet)}\n\n"


def _excerpts(
    index: Index, criteria: Criteria, visibility: Visibility, where: Scope, section: Section
) -> Iterator[Excerpt]:
    listed = 0
    for note in _newest(index, criteria, visibility, where, section):
        passage = _gist(index, note, "session" in section.kinds)
        excerpt = Excerpt(**excerpt_fields(index, visibility, note, passage, snippet_of(passage, [])))
        is_this_session = where.session_id and excerpt.frontmatter.get("session_id") == where.session_id
        if excerpt.status not in NOT_IN_FORCE and not is_this_session and listed < section.limit:
            listed += 1
            yield excerpt


def _newest(index: Index, criteria: Criteria, visibility: Visibility, where: Scope, section: Section) -> list[int]:
    """The project's own first. A preference that names no project holds everywhere."""
    totals = index.totals()
    of_kind = criteria._replace(facets=[*criteria.facets, [("kind", kind) for kind in section.kinds]])
    own = of_kind._replace(facets=[*of_kind.facets, [("project", fold(name)) for name in where.projects]])
    selections = [select(index, own, totals, visibility.hidden)] if where.projects else []
    if "preference" not in section.kinds and not criteria.paths:
        of_kind = of_kind._replace(paths=[(f"{folder}/", None) for folder in where.folders])
    if "session" not in section.kinds or not where.projects:
        selections.append(select(index, of_kind, totals, {*visibility.hidden, *notes_with_any(index, "project")}))
    if "preference" not in section.kinds and not of_kind.paths:
        selections = selections[: bool(where.projects)]
    return [note for each in selections for note in notes.newest(index, each, 2 * section.limit)]


def _gist(index: Index, note: int, is_session: bool) -> Passage:
    """A record's decision; else how the note begins."""
    leading = notes.leading_passage(index, note, EVERY_PASSAGE).passage
    for stored in [] if is_session else notes.passages_of(index, note, EVERY_PASSAGE, _LOOKED_AT):
        own_heading = stored.passage.section.rpartition(" > ")[2].lower()
        if (
            re.search(cues.VERDICT_HEADING, own_heading)
            and "driver" not in own_heading
            and not has_no_words(stored.passage.text)
        ):
            return stored.passage
    return leading
