"""Lists the decisions and the tasks that notes mark."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from recall import limits
from recall.errors import UsageError
from recall.formats.documents import describe_unread
from recall.notes.entities import mention_pattern
from recall.notes.view import View
from recall.parsing.records import DECISIONS, DONE, TASKS, Note
from recall.parsing.task_fields import BEFORE_A_NAME, CLOSING_NAME
from recall.results import cite, page_of
from recall.sources.inventory import unread_documents
from recall.store import marked, notes
from recall.store.marked import StoredMarked
from recall.system.escaping import encodable
from recall.text.analyzer import analyze, character_pairs, fold, is_unspaced, tokens, whole_terms
from recall.text.lang import ANY


@dataclass(frozen=True, kw_only=True)
class Listed:
    """A decision or a task that a note marks."""

    text: str
    path: str
    line: int
    date: str
    date_source: str
    title: str
    section: str
    context: str  # the motion, or the bullets or cells that it belongs to

    @property
    def citation(self) -> str:
        return cite(self.path, self.line, self.section)

    def to_dict(self) -> dict[str, Any]:
        page = page_of(self.path, self.section)
        return {**vars(self), "citation": self.citation, **({"page": page} if page else {})}


@dataclass(frozen=True, kw_only=True)
class Decision(Listed):
    status: str  # of its note


@dataclass(frozen=True, kw_only=True)
class Task(Listed):
    owner: str | None
    due: str | None
    done: bool


def decisions(view: View, topic: str | None, top: int) -> list[Decision]:
    """List decisions, the newest first."""
    supersession = view.visibility.supersession
    return [
        Decision(**_fields(each, note), status=supersession.status(each.note_id, note.status))
        for each, note in _first(view, _about(view, DECISIONS, topic), top)
    ]


def tasks(view: View, topic: str | None, top: int, *, owner: str | None, done: bool) -> list[Task]:
    """List tasks, the newest first."""
    found = _about(view, DONE if done else TASKS, topic)
    if owner is not None:
        is_theirs = _owned_by(owner)
        found = (pair for pair in found if is_theirs(pair[0]))
    return [
        Task(**_fields(each, note), owner=each.marked.owner, due=each.marked.due, done=done)
        for each, note in _first(view, found, top)
    ]


def _about(view: View, name: str, topic: str | None) -> Iterator[tuple[StoredMarked, Note]]:
    """Yield the items that have every word of the topic, in themselves or in their headings."""
    if topic and len(topic) > limits.QUERY_CHARS:
        raise UsageError(f"The topic is over {limits.QUERY_CHARS:,} characters. Shorten it.")
    wanted = _forms(encodable(topic or ""), view.index.stemmers())
    records: dict[int, Note] = {}
    for each in marked.newest(view.index, name, view.selection):
        if each.note_id not in records:
            records |= notes.notes(view.index, [each.note_id])
        note = records[each.note_id]
        text = f"{note.title} {each.section} {each.marked.context} {each.marked.text}"
        held = set(analyze(text, each.language).split()) if wanted else set()
        if all(not held.isdisjoint(forms) for forms in wanted):
            yield each, note


def _forms(topic: str, stemmers: list[str]) -> list[set[str]]:
    words = tokens(topic)
    forms: list[set[str]] = []
    for word in [word for word in words if fold(word) not in ANY.stop_words] or words:
        if is_unspaced(word):
            forms += [{pair} for pair in character_pairs(word)]
        else:
            forms.append({term for language in stemmers for term in whole_terms(word, language)})
    return forms


def _owned_by(owner: str) -> Callable[[StoredMarked], bool]:
    """Match the owner that is written, or else a task that opens with the name."""
    name = fold(encodable(owner)[: limits.NAME_CHARS]).strip("@ ")
    name = re.sub(f"(?<=.)(?:{ANY.honorific})$", "", name)
    if not name:
        raise UsageError("--owner needs a name.")
    pattern = mention_pattern([name], any_case=True)

    def is_theirs(each: StoredMarked) -> bool:
        if each.marked.owner:
            return pattern.search(fold(each.marked.owner)) is not None
        text = fold(each.marked.text)
        closing = re.search(CLOSING_NAME, text)
        opening = re.sub(f"^{BEFORE_A_NAME}", "", text)
        return bool(pattern.match(opening) or (closing and pattern.match(closing[1])))

    return is_theirs


def _first(
    view: View, found: Iterator[tuple[StoredMarked, Note]], top: int
) -> list[tuple[StoredMarked, Note]]:
    """Take the first that are not hidden, and say if there are more."""
    hidden = set()

    def is_shown(pair: tuple[StoredMarked, Note]) -> bool:
        if view.is_hidden(pair[0].note_id):
            hidden.add(pair[0].note_id)
        return pair[0].note_id not in hidden

    shown = list(islice(filter(is_shown, found), top + 1))
    view.report_hidden(hidden)
    if not shown:
        _report_unread_documents(view)
    if len(shown) > top:
        view.notices.add("more", f"These are the newest {top:,}. --top shows more.")
    return shown[:top]


def _report_unread_documents(view: View) -> None:
    """Minutes are often PDF or Word files, which may be why a list is empty."""
    config = view.corpus.config
    if unread := unread_documents(config):
        sentences = describe_unread(unread, has_config=bool(config.file))
        view.notices.add("unread_documents", " ".join(sentences))


def _fields(each: StoredMarked, note: Note) -> dict[str, Any]:
    return {
        "text": each.marked.text,
        "path": note.path,
        "line": each.marked.line,
        "date": each.date,
        "date_source": each.date_source,
        "title": note.title,
        "section": each.section,
        "context": each.marked.context,
    }
