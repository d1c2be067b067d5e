"""What an agent should know as it starts work on a project."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from recall.corpus import Corpus
from recall.memory.projects import project_of, repository_of
from recall.notes.view import View
from recall.parsing.inline import has_no_words
from recall.parsing.records import Passage
from recall.parsing.status import NOT_IN_FORCE
from recall.results import DATE_LABELS, Context, Excerpt, Filters, Quote
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE, notes_with_any, select
from recall.system.escaping import block_quote, code_span, escape_markdown
from recall.text import cues
from recall.text.analyzer import fold
from recall.text.tokens import cost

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


class Session(NamedTuple):
    """The session that asks for the briefing."""

    folder: str = ""  # by default the working directory
    id: str = ""


class _Scope(NamedTuple):
    projects: list[str]
    folders: list[str]  # notes in these that name no project count as its own
    session_id: str


def brief(corpus: Corpus, filters: Filters, budget: int, session: Session) -> Context:
    """Brief on the filters' project, or else on the session's, within so many characters."""
    scope = _scope(corpus, filters, session)
    view = View(corpus, replace(filters, project=()))
    text = ""
    quotes: list[Quote] = []
    for section in _SECTIONS:
        heading = f"## {section.heading}\n"
        for excerpt in _excerpts(view, scope, section):
            entry = heading + _entry(excerpt)
            room = budget * section.share if quotes else budget
            if cost(text + entry) <= room:
                text += entry
                quotes.append(Quote.of(excerpt))
                heading = ""
    if not quotes:
        for_project = f" for {scope.projects[0]}" if scope.projects else ""
        text = f"Nothing is recorded{for_project} yet."
    return Context(text.rstrip(), quotes, not quotes, list(corpus.notices))


def _scope(corpus: Corpus, filters: Filters, session: Session) -> _Scope:
    projects = [filters.project] if isinstance(filters.project, str) else list(filters.project)
    folders = [str(corpus.config.memory)] if corpus.config.memory else []
    if any(projects):
        return _Scope(projects, folders, session.id)
    folder = session.folder or os.getcwd()
    if project := project_of(folder):
        return _Scope([project], [*folders, str(repository_of(folder) or folder)], session.id)
    return _Scope([], folders, session.id)


def _entry(excerpt: Excerpt) -> str:
    date = DATE_LABELS.get(excerpt.date_source, "") + excerpt.date
    is_named_apart = (
        excerpt.title.rstrip("…") not in excerpt.snippet and excerpt.title != excerpt.slug
    )
    labels = [
        code_span(excerpt.citation),
        date,
        *([escape_markdown(excerpt.title[:100])] if is_named_apart else []),
    ]
    return f"{' · '.join(labels)}\n{block_quote(excerpt.snippet)}\n\n"


def _excerpts(view: View, scope: _Scope, section: Section) -> Iterator[Excerpt]:
    listed = 0
    for note in _newest(view, scope, section):
        excerpt = view.excerpt(note, _gist(view.index, note, "session" in section.kinds))
        is_asking = scope.session_id and excerpt.frontmatter.get("session_id") == scope.session_id
        if excerpt.status not in NOT_IN_FORCE and not is_asking and listed < section.limit:
            listed += 1
            yield excerpt


def _newest(view: View, scope: _Scope, section: Section) -> list[int]:
    """List the project's own notes, and then those that name no project and hold here."""
    index, hidden = view.index, view.visibility.hidden
    totals = index.totals()
    kinds = [("kind", kind) for kind in section.kinds]
    of_kind = view.criteria._replace(facets=[*view.criteria.facets, kinds])
    selections = []
    if scope.projects:
        projects = [("project", fold(name)) for name in scope.projects]
        own = of_kind._replace(facets=[*of_kind.facets, projects])
        selections.append(select(index, own, totals, hidden))
    holds_everywhere = "preference" in section.kinds
    if not holds_everywhere and not of_kind.paths:
        of_kind = of_kind._replace(paths=[(f"{folder}/", None) for folder in scope.folders])
    needs_project = "session" in section.kinds and scope.projects
    if (holds_everywhere or of_kind.paths) and not needs_project:
        with_project = notes_with_any(index, "project")
        selections.append(select(index, of_kind, totals, {*hidden, *with_project}))
    return [note for each in selections for note in notes.newest(index, each, 2 * section.limit)]


def _gist(index: Index, note: int, is_session: bool) -> Passage:
    """A record's decision; else how the note begins."""
    leading = notes.leading_passage(index, note, EVERY_PASSAGE).passage
    for stored in [] if is_session else notes.passages_of(index, note, EVERY_PASSAGE, _LOOKED_AT):
        own_heading = stored.passage.section.rpartition(" > ")[2].lower()
        if (
            re.search(cues.DECISION_HEADING, own_heading)
            and "driver" not in own_heading
            and not has_no_words(stored.passage.text)
        ):
            return stored.passage
    return leading
