"""The words that recall knows in one language. Each language's module fills in the same fields."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Words(NamedTuple):
    """A `str` is a pattern for folded text: lower case, one width, and no accents.

    A field that a language has no use for stays empty.
    """

    # Words that carry no subject
    stop_words: frozenset[str] = frozenset()
    particles: str = ""  # the same, where words are not spaced
    grammar: str = ""  # one character that is mostly an ending or a particle
    everyday: frozenset[str] = frozenset()  # that any prompt to an agent may hold
    small_talk: frozenset[str] = frozenset()  # capitalised, and yet no names
    form_words: frozenset[str] = frozenset()  # of a template's headings and labels

    # What a question asks for
    question: str = ""
    asks_why: str = ""
    asks_decision: str = ""
    asks_whether: str = ""
    asks_amount: str = ""
    asks_time: str = ""
    asks_events: str = ""  # a whole word that only asks what went on
    latest: str = ""
    first: str = ""
    only_describes: str = ""  # before "latest" or "first", where that asks for no order

    # What an answer holds
    reason: str = ""
    reason_section: str = ""
    amount: str = ""
    time: str = ""
    decision_word: str = ""
    decision_section: str = ""

    # Dates
    months: Mapping[str, int] = {}
    weekdays: Mapping[str, int] = {}  # Monday is 0
    also_words: frozenset[str] = frozenset()  # names of months that are other words too
    numbers: Mapping[str, int] = {}
    eras: Mapping[str, int] = {}  # the year before the first of each
    units: Mapping[str, str] = {}  # a pattern for each of day, week, month and year
    relative: Mapping[str, tuple[str, int]] = {}  # a unit, and how many of them back
    time_cues: frozenset[str] = frozenset()  # a plain question with none of them names no time
    recently: str = ""
    within: str = ""  # before a month or a year
    before_month: str = ""  # and before a month alone
    part_of_month: str = ""  # the same, where the word belongs to the time
    beside_a_date: str = ""
    # In these, {} stands for a time, an amount or a weekday.
    ago: Sequence[str] = ()
    past: Sequence[str] = ()
    last_weekday: Sequence[str] = ()
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    since: Sequence[str] = ()
    until: Sequence[str] = ()
    between: Sequence[str] = ()
    week_of: Sequence[str] = ()
    day_of_week: Sequence[str] = ()  # {} is the week, and <> the weekday
    day_of_month: Sequence[str] = ()

    # What a note says of itself
    date_label: str = ""
    dateline: str = ""  # the words of a sentence that lead up to the date of a meeting
    updated_label: str = ""
    not_yet: str = ""  # beside a date that lies ahead
    relative_to: str = ""  # before a date that is only mentioned
    log: str = ""
    people_label: str = ""
    honorific: str = ""
    nobody: str = ""
    status_label: str = ""
    statuses: Mapping[str, str] = {}  # as written, and as reported
    not_in_force: frozenset[str] = frozenset()
    in_part: str = ""
    supersedes: str = ""
    superseded_by: str = ""
    amends: str = ""
    amended_by: str = ""
    replaced_by_between: str = ""  # where the successor's name stands inside the wording

    # Decisions and tasks. Each is a whole label or heading.
    decision_label: str = ""
    decision_heading: str = ""
    decision_phrase: str = ""  # as it is written, where it opens a sentence of formal minutes
    motion_label: str = ""
    task_label: str = ""
    task_heading: str = ""
    summary_heading: str = ""
    text_column: str = ""
    owner_label: str = ""
    before_owner: str = ""  # precedes the name that opens a task
    after_owner: str = ""  # follows the name that opens a task
    due_label: str = ""
    due_by: str = ""  # before a date
    due_after: str = ""  # after one
    done: str = ""
    nothing: str = ""  # a whole entry that says that there is none


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def numbered(names: str, start: int, step: int = 1) -> dict[str, int]:
    """Number a list of names, in which / joins the spellings of one."""
    entries = enumerate(names.split())
    return {name: start + step * place for place, entry in entries for name in entry.split("/")}


def merged(languages: Sequence[Words]) -> Words:
    """Combine the languages, since one note or question may mix them."""
    return Words._make(map(_merged_field, zip(*languages, strict=True)))


def _merged_field(values: Sequence[Any]) -> Any:
    if isinstance(values[0], str):
        return "|".join(filter(None, values))
    if isinstance(values[0], frozenset):
        return frozenset().union(*values)
    if isinstance(values[0], Mapping):
        return {key: item for value in values for key, item in value.items()}
    return tuple(item for value in values for item in value)
