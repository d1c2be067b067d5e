"""The decisions and tasks that a note marks by a label, a checkbox or a heading.

Missing one is better than listing a wrong one, so plain prose is never read for them.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import takewhile

from recall.parsing.body import Body
from recall.parsing.entries import Entry, entries_in
from recall.parsing.inline import readable
from recall.parsing.labels import cells_of, folded_label, unpadded
from recall.parsing.records import DECISIONS, DONE, TASKS, Marked
from recall.parsing.task_fields import TaskFields
from recall.results import PAGE_HEADING
from recall.text.analyzer import fold
from recall.text.lang import ANY
from recall.text.sentences import shortened

_BOX = r"(?:\[(?P<box>[ xX/-])\](?![(\[])|(?P<sign>[☐☑☒✅]))\s*"
# As Logseq and Org have them.
_KEYWORD = r"(?P<keyword>TODO|DOING|LATER|NOW|NEXT|WAITING|DONE)\b:?\s*(?:\[#[A-C]\]\s*)?"
_NUMBER = r"(?: ?(?:#|no\.? ?|n\. ?o ?)?[\d./]+|[一二三四五六七八九十]+)?(?: ?\([^()]*\))?"
_STRUCK_OUT = r"~~[^~]+~~\W*"
_LABEL_AND_DASH = r"([*_]*\w[\w ]{0,20}?[*_]*) [-–—] "
_VERB_IN_CAPITALS = r"\b([A-Z]{6,12})\**,? (?=that\b|to\b)"
_NEAR = 50  # entries
_LONGEST_TITLE = 60
_LONGEST_TEXT = 500


@cache
def _any_mark() -> re.Pattern[str]:
    """Most notes mark nothing, and are spared the rest."""
    words = "|".join((ANY.decision_label, ANY.decision_heading, ANY.task_label, ANY.task_heading))
    lead = r"(?:[^\w\n]|[\d_一二三四五六七八九十壹貳參肆伍陸柒捌玖拾])*+(?=\w)(?:[a-z][.)] )?"
    keywords = r"(?:doing|later|now|next|waiting|done) "
    return re.compile(rf"\[[ x/]\]|☐|☑|☒|✅|\n{lead}(?:{keywords}|(?:{words})(?![a-z]))")


@lru_cache(maxsize=1024)
def _list_named(name: str, *, is_heading: bool) -> str | None:
    """Tell which list a folded label or heading opens."""
    decision, task = ANY.decision_label, ANY.task_label
    if is_heading:
        decision, task = ANY.decision_heading, ANY.task_heading
    if re.fullmatch(f"(?:{decision}){_NUMBER}", name):
        return DECISIONS
    return TASKS if re.fullmatch(f"(?:{task}){_NUMBER}", name) else None


def names_a_list(heading: str) -> bool:
    return _list_named(folded_label(heading), is_heading=True) is not None


def marked_in(
    body: Body, fields: TaskFields, log_lines: Collection[int], *, is_record: bool
) -> list[Marked]:
    """List what a note marks. A decision record is one decision, or one for each of its dates.

    `log_lines` are those at which the entries of a running log start.
    """
    text = "\n".join(["", *body.prose_lines])
    # As in "AGREED that" and "RESOLVED to".
    may_have_verb = "ED t" in text or re.search(ANY.decision_phrase, text)
    if not (is_record or may_have_verb or _any_mark().search(unpadded(fold(text)))):
        return []
    entries = [
        entry
        for entry in entries_in(body.prose_lines, body.structure.headings)
        if not (entry.kind == "heading" and re.fullmatch(rf"{PAGE_HEADING}\d+", entry.text))
    ]
    found = _Reader(entries, fields).read()
    if not is_record:
        return found
    tasks = [each for each in found if each.list != DECISIONS]
    decisions = [each for each in found if each.list == DECISIONS]
    if log_lines:
        return [*(decisions or _of_log(entries, log_lines)), *tasks]
    return [_of_record(entries, body, decisions), *tasks]


def _of_log(entries: list[Entry], log_lines: Collection[int]) -> Iterator[Marked]:
    """Give each dated entry its opening words."""
    for entry, following in zip(entries, [*entries[1:], None], strict=True):
        if entry.line in log_lines:
            if entry.kind == "heading" and following and following.kind != "heading":
                entry = following
            yield Marked(entry.line, DECISIONS, _plain(entry.text))


def _of_record(entries: list[Entry], body: Body, decisions: list[Marked]) -> Marked:
    """Give a record the words of its Decision section, or else its first, or else its title."""
    for place, entry in enumerate(entries):
        if entry.kind == "heading" and entry.line != (body.opening and body.opening.line):
            below = list(takewhile(lambda each: each.kind != "heading", entries[place + 1 :][:12]))
            if below and _list_named(folded_label(entry.text), is_heading=True) == DECISIONS:
                text = " ".join(each.text for each in below)
                return Marked(below[0].line, DECISIONS, _plain(text))
    if decisions:
        return decisions[0]
    if body.opening and body.structure.headings[1:]:
        return Marked(body.opening.line, DECISIONS, body.opening.text)
    fields = {field.line for field in body.fields if len(field.value.split()) < 4}
    said = (each for each in entries if each.kind != "heading" and each.line not in fields)
    first = next(said, None) or next(iter(entries), Entry("paragraph", 0, ""))
    return Marked(first.line, DECISIONS, _plain(first.text))


def _plain(text: str) -> str:
    return shortened(readable(text)[0], _LONGEST_TEXT)


class _Reader:
    def __init__(self, entries: list[Entry], fields: TaskFields) -> None:
        self._entries = entries
        self._fields = fields
        self._found: dict[int, Marked] = {}  # by line; a later reading is the more exact

    def read(self) -> list[Marked]:
        for place, entry in enumerate(self._entries):
            label, rest = entry.labelled()
            whole = folded_label(entry.text) if len(entry.text) < _LONGEST_TITLE else ""
            name = _list_named(label, is_heading=False) or _list_named(label, is_heading=True)
            if self._is_checked_or_keyed(place):
                continue
            if entry.kind == "row":
                continue
            if heads := _list_named(whole, is_heading=True) or (not rest.strip() and name):
                self._found.pop(entry.line, None)
                self._add_below(place, heads)
            elif name:
                self._add(place, name, rest)
                if rest.rstrip("* ").endswith((":", "：")):
                    self._add_below(place, name)
            else:
                self._add_if_otherwise_marked(place)
        return [self._found[line] for line in sorted(self._found)]

    def _add_if_otherwise_marked(self, place: int) -> None:
        """Take "Decision - to go ahead", and "It was RESOLVED to go ahead"."""
        text = self._entries[place].text
        dashed = re.match(_LABEL_AND_DASH, text)
        if dashed and (name := _list_named(folded_label(dashed[1]), is_heading=False)):
            self._add(place, name, text[dashed.end() :])
        elif (verb := re.search(_VERB_IN_CAPITALS, text)) and (
            _list_named(verb[1].lower(), is_heading=False) == DECISIONS
        ):
            earlier_sentences, stop, _ = text[: verb.start()].rpartition(". ")
            self._add(place, DECISIONS, text[len(earlier_sentences + stop) :])
        elif phrase := re.search(ANY.decision_phrase, text):
            self._add(place, DECISIONS, text[phrase.start() :])

    def _is_checked_or_keyed(self, place: int) -> bool:
        """Take an entry that is a task by its own mark."""
        entry = self._entries[place]
        box = re.match(_BOX, entry.text) if entry.kind == "bullet" else None
        keyword = re.match(rf"\**{_KEYWORD}\**", entry.text)
        if keyword and entry.kind == "paragraph" and not re.match(r"\**TODO\**:", entry.text):
            keyword = None  # in Spanish, TODO opens many a sentence in capitals
        if box:
            self._found.pop(entry.line, None)
            is_done = box["box"] in ("x", "X") or box["sign"] not in (None, "☐")
            if box["box"] != "-":  # cancelled
                self._add(place, DONE if is_done else TASKS, entry.text[box.end() :])
        elif keyword and (text := entry.text[keyword.end() :].lstrip(":* ")) and not text.isupper():
            self._add(place, DONE if keyword["keyword"] == "DONE" else TASKS, text)
        else:
            return False
        return True

    def _add_below(self, place: int, name: str) -> None:
        """Take the bullets or rows below a heading or a label, or else a decision's paragraph."""
        below = list(self._below(place, name))
        listed = [each for each in below if self._entries[each].kind in ("bullet", "row")]
        if not listed and name == DECISIONS and below:
            first = self._entries[below[0]]
            if first.kind == "paragraph" and not first.labelled()[0]:
                self._add(below[0], name, first.text)
        parent: Entry | None = None  # whose nested bullets are its details
        for each in listed:
            entry = self._entries[each]
            if entry.kind == "row":
                self._add_row(entry, name)
            elif parent is None or entry.depth <= parent.depth:
                # A bullet that ends in a colon only heads others, as a person's name may.
                heads_others = not entry.labelled()[1].strip()
                parent = None if heads_others else entry
                if not heads_others:
                    self._add(each, name, entry.text)

    def _below(self, place: int, name: str) -> Iterator[int]:
        opener = self._entries[place]
        has_begun = False
        for each in range(place + 1, len(self._entries)):
            entry = self._entries[each]
            if opener.kind == "heading":
                # Tasks may be grouped under subheadings. Those below a decision are about it.
                if entry.kind == "heading" and (entry.depth <= opener.depth or name == DECISIONS):
                    return
                # Further down, a label such as "Alternatives:" heads something else.
                if entry.kind == "paragraph" and has_begun and name == DECISIONS:
                    return
            elif (
                entry.kind == "heading"
                or (entry.kind == "paragraph" and each > place + 1)
                or (opener.kind == "bullet" and not _is_below(entry, opener))
                or (
                    opener.kind == "paragraph"
                    and has_begun
                    and _starts_anew(entry, self._entries[place + 1])
                )
            ):
                return
            has_begun |= entry.kind in ("bullet", "row")
            yield each

    def _add(self, place: int, name: str, text: str) -> None:
        entry = self._entries[place]
        if re.fullmatch(_STRUCK_OUT, text) and name == DECISIONS:
            return
        details = [each.text for each in self._details(place)]
        self._keep(entry.line, name, text, [*self._parents(place), *self._motion(place)], details)

    def _add_row(self, row: Entry, name: str) -> None:
        cells = dict(zip(row.columns, map(str.strip, cells_of(row.text)), strict=False))

        def cell(pattern: str) -> str:
            return next((cells[each] for each in cells if re.fullmatch(pattern, each)), "")

        about = f"{ANY.owner_label}|{ANY.due_label}|{ANY.status_label}|{ANY.date_label}"
        others = [value for column, value in cells.items() if not re.fullmatch(about, column)]
        worded = [value for column, value in cells.items() if re.fullmatch(ANY.text_column, column)]
        text = max(worded or others, key=len, default="")
        status = fold(cell(ANY.status_label))
        if name == TASKS and re.match(rf"\W*(?:{ANY.done})(?![a-z])|[✅☑☒✓✔]|\[x\]", status):
            name = DONE
        details = [f"owner: {cell(ANY.owner_label)}", f"due: {cell(ANY.due_label)}"]
        self._keep(row.line, name, text, [each for each in others if each != text], details)

    def _keep(
        self, line: int, name: str, text: str, context: list[str], details: list[str]
    ) -> None:
        words = _plain(text)
        says_nothing = re.fullmatch(rf"\W*(?:{ANY.nothing})\W*", fold(words))
        if says_nothing or not re.search(r"[^\W\d_]{2}", words) or words.startswith("{{"):
            return
        if re.fullmatch(_STRUCK_OUT, text):
            name = DONE
        subjects = [each for each in context if not names_a_list(each)]
        marked = Marked(line, name, words, _plain(" ".join(subjects)))
        if name != DECISIONS:
            owner = self._fields.owner([text, *details], context)
            marked = marked._replace(owner=owner, due=self._fields.due([text, *details], line))
        self._found[line] = marked

    def _details(self, place: int) -> Iterator[Entry]:
        """Yield what is nested in a bullet, or the line below a heading."""
        entry, following = self._entries[place], self._entries[place + 1 : place + 5]
        if entry.kind == "heading":
            return (each for each in following[:1] if each.line == entry.line + 1)
        return takewhile(
            lambda each: each.kind != "heading" and each.depth > entry.depth, following
        )

    def _motion(self, place: int) -> list[str]:
        """Find what was put to the meeting. Formal minutes then record only "approved"."""
        above = reversed(self._entries[max(place - _NEAR, 0) : place])
        for entry in takewhile(lambda each: each.kind != "heading", above):
            label, rest = entry.labelled()
            if re.fullmatch(f"(?:{ANY.motion_label}){_NUMBER}", label):
                return [rest]
            if self._entries[place].kind == "paragraph" and _is_agenda_item(entry):
                return [entry.text]
        return []

    def _parents(self, place: int) -> list[str]:
        parents = []
        depth = self._entries[place].depth
        for entry in reversed(self._entries[max(place - _NEAR, 0) : place]):
            if entry.kind == "heading" or not depth:
                break
            if entry.depth < depth:
                parents.append(entry.text)
                depth = entry.depth
        return parents


def _is_agenda_item(entry: Entry) -> bool:
    """Tell a numbered title, which stands for a heading in a text file."""
    is_numbered = entry.mark.startswith(("1", "一"))
    is_title = len(entry.text) < _LONGEST_TITLE and not entry.text.endswith((".", "。"))
    return is_numbered and is_title and not entry.labelled()[0]


def _is_below(entry: Entry, opener: Entry) -> bool:
    """Tell whether an entry belongs to a label: it is nested, or is numbered in another way."""
    if entry.kind == "row" or entry.depth > opener.depth:
        return True
    return entry.kind == "bullet" and entry.depth == opener.depth and entry.mark != opener.mark


def _starts_anew(entry: Entry, first: Entry) -> bool:
    """Tell the next point of the agenda from one more of the list that began with `first`."""
    return first.kind == "bullet" and entry.depth <= first.depth and entry.mark != first.mark
