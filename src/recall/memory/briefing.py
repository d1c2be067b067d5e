"""What an agent should know as it starts work on a project: one line for each note."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from recall.corpus import Corpus
from recall.notes.view import View
from recall.parsing import item
from recall.parsing.inline import has_no_words, opening_headings
from recall.parsing.properties import Properties
from recall.parsing.records import SHORT_ID, Note, Passage
from recall.parsing.session import is_imported, parts_of
from recall.parsing.status import NOT_IN_FORCE
from recall.results import DATE_LABELS, Context, Excerpt, Filters, Quote
from recall.sources.projects import Project, project_of, work_tree_of
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import (
    EVERY_PASSAGE,
    Criteria,
    facet_values,
    notes_with,
    notes_with_any,
    select,
)
from recall.system.escaping import code_span, escape_markdown
from recall.text.analyzer import fold
from recall.text.lang import ANY
from recall.text.sentences import shortened
from recall.text.tokens import cost

_LAST_SESSIONS = 3
_LONGEST_GIST = 300  # characters
_SHORTEST_LINE = 40  # characters, by which to tell how many notes could fit
_LOOKED_AT = 30  # passages of a note
_SCRIPTED = ("=scripted", "true")
_HOW_TO_CHECK = "`recall show` with a line's id or path quotes the words behind it."
_PROJECTS_LISTED = 8


class Section(NamedTuple):
    heading: str
    kinds: tuple[str, ...]
    # Such a note holds everywhere unless it names a project, and counts for more when repeated.
    is_rule: bool = False
    lines_a_turn: int = 1


_FACTS = Section("Facts", ("fact", "project"))
_SESSIONS = Section("Last sessions", ("session",))
_SECTIONS = (
    Section("Preferences", ("preference", "feedback", "user"), is_rule=True, lines_a_turn=2),
    Section("Warnings", ("warning",), is_rule=True),
    Section("Current decisions", ("decision",)),
    _FACTS,
    _SESSIONS,
)


class Session(NamedTuple):
    """The session that asks for the briefing."""

    folder: str = ""  # by default the working directory
    id: str = ""


class _Scope(NamedTuple):
    projects: list[str]
    repository: tuple[str, ...]
    folders: list[str]  # notes in these that name no project count as its own
    session_id: str


class _Line(NamedTuple):
    text: str
    quote: Quote
    is_item: bool


def brief(corpus: Corpus, filters: Filters, budget: int, session: Session) -> Context:
    """Brief on the filters' project, or else on the session's, within so many characters."""
    scope = _scope(corpus, filters, session)
    view = View(corpus, replace(filters, project=()))
    most = budget // _SHORTEST_LINE + 1
    lines = {section: _lines(view, scope, section, most) for section in _SECTIONS}
    chosen = _within(budget - len(_HOW_TO_CHECK), lines)
    quotes = [line.quote for lines in chosen.values() for line in lines]
    if not quotes:
        if projects := facet_values(corpus.index, "project", _PROJECTS_LISTED):
            message = f"Name a project with --project: {', '.join(projects)}."
            corpus.notices.add("other_projects", message)
        for_project = f" for {scope.projects[0]}" if scope.projects else ""
        return Context(f"Nothing is recorded{for_project} yet.", [], True, list(corpus.notices))
    blocks = [
        "\n".join([f"## {section.heading}", *(line.text for line in lines)])
        for section, lines in chosen.items()
        if lines
    ]
    return Context("\n\n".join([*blocks, _HOW_TO_CHECK]), quotes, False, list(corpus.notices))


def _within(room: int, waiting: dict[Section, Iterator[_Line]]) -> dict[Section, list[_Line]]:
    """Let the sections take turns, so that a long one leaves room for the others.

    Facts that a model picked matter least, and take what is left.
    """
    facts = list(waiting[_FACTS])
    turns = waiting | {_FACTS: (line for line in facts if not line.is_item)}
    chosen: dict[Section, list[_Line]] = {section: [] for section in waiting}

    def take(section: Section, line: _Line | None) -> bool:
        nonlocal room
        heading = "" if chosen[section] else f"## {section.heading}\n\n"
        if not line or (size := cost(f"{heading}{line.text}\n")) > room:
            return False
        chosen[section].append(line)
        room -= size
        return True

    while turns:
        for section, lines in list(turns.items()):
            if not all(take(section, next(lines, None)) for _ in range(section.lines_a_turn)):
                del turns[section]
    for line in facts:
        if line.is_item:
            take(_FACTS, line)
    return chosen


def _scope(corpus: Corpus, filters: Filters, session: Session) -> _Scope:
    names = [filters.project] if isinstance(filters.project, str) else list(filters.project)
    folders = [str(corpus.config.memory)] if corpus.config.memory else []
    folder = session.folder or os.getcwd()
    here = project_of(folder)
    if any(names):
        is_here = len(names) == 1 and Project(names[0]).is_same_as(here)
        return _Scope(names, here.repository if is_here else (), folders, session.id)
    if here.name:
        folders.append(str(work_tree_of(folder) or folder))
        return _Scope([here.name], here.repository, folders, session.id)
    return _Scope([], (), folders, session.id)


def _lines(view: View, scope: _Scope, section: Section, most: int) -> Iterator[_Line]:
    if section is _SESSIONS:
        return islice(_session_lines(view, scope), _LAST_SESSIONS)
    return _note_lines(view, scope, section, most)


def _note_lines(view: View, scope: _Scope, section: Section, most: int) -> Iterator[_Line]:
    # An old preference may have come up most often, so all of those are looked at.
    ids = _newest(view, scope, section, view.criteria, -1 if section.is_rule else most)
    if section.is_rule:
        records = notes.notes(view.index, ids)
        ids.sort(key=lambda note_id: _rank(records[note_id]))
    for note_id in ids:
        excerpt = view.excerpt(note_id, _gist(view.index, note_id))
        if excerpt.status not in NOT_IN_FORCE:
            yield _line(excerpt, _statement(excerpt))


def _rank(note: Note) -> tuple[bool, int]:
    """Put first what the person wrote down, and then what came up most often."""
    times = item.times_said(Properties(note.frontmatter))
    return times > 0, -times


def _session_lines(view: View, scope: _Scope) -> Iterator[_Line]:
    criteria = view.criteria
    typed = criteria._replace(unwanted_facets=[*criteria.unwanted_facets, _SCRIPTED])
    scripted = criteria._replace(facets=[*criteria.facets, [_SCRIPTED]])
    for each in (typed, scripted):
        for note_id in _newest(view, scope, _SESSIONS, each, 2 * _LAST_SESSIONS):
            excerpt = view.excerpt(note_id, view.leading_passage(note_id))
            is_asking = (
                scope.session_id and excerpt.frontmatter.get("session_id") == scope.session_id
            )
            if not is_asking and excerpt.status not in NOT_IN_FORCE:
                yield _line(excerpt, _outcome(view.index, note_id, excerpt))


def _newest(
    view: View, scope: _Scope, section: Section, criteria: Criteria, most: int
) -> list[int]:
    """List the project's own notes, and then those that name no project and hold here."""
    index, hidden = view.index, set(view.visibility.hidden)
    totals = index.totals()
    kinds = [("kind", kind) for kind in section.kinds]
    of_kind = criteria._replace(facets=[*criteria.facets, kinds])
    selections = []
    if scope.projects:
        by_name = [("project", fold(name)) for name in scope.projects]
        by_repository = [("=repository", fold(each)) for each in scope.repository]
        own = of_kind._replace(facets=[*of_kind.facets, by_name + by_repository])
        others: set[int] = set()  # another repository may have the same name
        if by_repository:
            others = set(notes_with_any(index, "=repository")) - notes_with(index, by_repository)
        selections.append(select(index, own, totals, hidden | others))
    if not section.is_rule and not of_kind.paths:
        of_kind = of_kind._replace(paths=[(f"{folder}/", None) for folder in scope.folders])
    needs_project = section is _SESSIONS and scope.projects
    if (section.is_rule or of_kind.paths) and not needs_project:
        with_project = notes_with_any(index, "project")
        selections.append(select(index, of_kind, totals, {*hidden, *with_project}))
    return [note for each in selections for note in notes.newest(index, each, most)]


def _gist(index: Index, note_id: int) -> Passage:
    """Find a record's decision, or else how the note begins."""
    for stored in notes.passages_of(index, note_id, EVERY_PASSAGE, _LOOKED_AT):
        own_heading = stored.passage.section.rpartition(" > ")[2].lower()
        if re.search(ANY.decision_section, own_heading) and not has_no_words(stored.passage.text):
            return stored.passage
    return notes.leading_passage(index, note_id, EVERY_PASSAGE).passage


def _statement(excerpt: Excerpt) -> str:
    if item.is_item(Properties(excerpt.frontmatter)):
        return excerpt.title
    gist = shortened(excerpt.snippet[opening_headings(excerpt.snippet) :], _LONGEST_GIST)
    if excerpt.title.rstrip("…") in gist or excerpt.title == excerpt.slug:
        return gist or excerpt.title
    return f"{shortened(excerpt.title, _LONGEST_GIST)}: {gist}"


def _outcome(index: Index, note_id: int, excerpt: Excerpt) -> str:
    """Give a session's summary, or else what was asked and how it ended."""
    properties = Properties(excerpt.frontmatter)
    if not is_imported(properties):
        return _statement(excerpt)
    if summary := properties.first("summary"):
        return f"{excerpt.title.rstrip('.')}: {summary}"
    passages = notes.passages_of(index, note_id, EVERY_PASSAGE)
    lines = "\n".join(stored.passage.text for stored in passages).split("\n")
    parts = parts_of(lines, properties.first("agent") or "")
    prompts = [part.text(lines) for part in parts if part.kind == "prompt"]
    replies = [part.text(lines) for part in parts if part.kind == "reply"]
    # A session may open with "yes", or with a command's name.
    asked = max(prompts[:3], key=lambda text: min(len(text), _SHORTEST_LINE), default="")
    told = {"Asked": asked, "Ended": replies[-1] if replies else ""}
    said = [
        f"{label}: {shortened(text, _LONGEST_GIST // 2)}" for label, text in told.items() if text
    ]
    return " · ".join(said)


def _line(excerpt: Excerpt, statement: str) -> _Line:
    """End the statement with its date and its source, which for recall's own notes is an id."""
    properties = Properties(excerpt.frontmatter)
    quote = Quote.of(excerpt)._replace(text=statement)
    times = item.times_said(properties)
    note_id = properties.first("recall_id") or ""
    is_timeless = times and excerpt.kind == "preference"
    labels = [
        f"{times} times" if times > 1 else "",
        escape_markdown(f"said in {quote.said_in}") if quote.said_in else "",
        "" if is_timeless else DATE_LABELS.get(excerpt.date_source, "") + excerpt.date,
        note_id[:SHORT_ID] if note_id.isalnum() else code_span(excerpt.citation),
    ]
    return _Line(
        f"- {escape_markdown(statement)} ({', '.join(filter(None, labels))})", quote, times > 0
    )
