"""What a parsed note is made of."""

from typing import Any, NamedTuple

from recall.config import Source

SHORT_ID = 7  # characters of a note's `recall_id` that suffice to name it
UNDATED = ("undated", "")  # the facet of a note that states no date
SUCCESSIONS = ("supersedes", "superseded_by", "amends", "amended_by")
DECISIONS, TASKS, DONE = "decisions", "tasks", "done"
YOU = "You"  # the person, as a speaker in a session
PROMPT = "prompt"  # a passage in which the person starts to speak
WORK = "work"  # tool calls, and what the agent said between them


class Passage(NamedTuple):
    """A stretch of a note. Line n of `text` is line `line + n` of the file."""

    text: str
    line: int
    section: str
    date: str
    time: str | None
    date_source: str
    date_end: str | None = None  # the last day, if it dates from a week, a month or a quarter
    is_properties: bool = False
    role: str = ""  # in a session: PROMPT or WORK


class Marked(NamedTuple):
    """A decision or a task."""

    line: int  # of the body; in a parsed note, of its passage. Both count from 0
    list: str  # DECISIONS, TASKS or DONE
    text: str
    context: str = ""  # the bullets that it is nested in
    owner: str | None = None
    due: str | None = None


class Mention(NamedTuple):
    """A name that a note uses, and how: link, tag, declared, name, one of SUCCESSIONS, or a
    relation.

    A link that is written as a path is `link:FOLDER`. A relation is `relation:LABEL`, a line break,
    and its subject where that is not the note.
    """

    name: str
    how: str


class Note(NamedTuple):
    path: str
    slug: str
    title: str
    kind: str
    scope: str | None
    status: str
    date: str
    time: str | None
    date_source: str
    tags: list[str]
    frontmatter: dict[str, Any]
    date_end: str | None = None


class ParsedNote(NamedTuple):
    """Everything that is read from one file."""

    note: Note
    passages: list[Passage]
    readings: list[str]  # each passage as a reader sees it
    # What it answers to, and as what: page, path, slug, title, alias or number.
    names: list[tuple[str, str]]
    labels: list[str]  # searchable beside the title
    facets: set[tuple[str, str]]  # what filters match
    mentions: set[Mention]
    warnings: list[str]
    marked: dict[int, list[Marked]]  # by the place of their passage
    extracted: str | None  # the whole text, if it is to be kept


class NoteFile(NamedTuple):
    path: str
    source: Source
    text: str
    mtime: float
    committed: str | None = None  # when git last recorded this content, in ISO form
    masks: bool = False  # credentials, in the names that are taken from its path too


class Heading(NamedTuple):
    line: int  # from 0 at the top of the body
    level: int
    text: str


class Outline(NamedTuple):
    body_start: int  # the number of lines before the body
    headings: list[Heading]
