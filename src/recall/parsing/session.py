"""A note that `recall import` wrote.

Whatever its messages say, they set no heading, date, status, tag or link.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from recall.parsing.body import Body
from recall.parsing.dates import DateReader, NoteDate, Timeline, file_date
from recall.parsing.inline import TOOL_CALL
from recall.parsing.properties import Properties
from recall.parsing.records import PROMPT, WORK, YOU, Heading, NoteFile
from recall.text.dates import UNKNOWN_STYLE

DAY_HEADING = r"## (\d{4}-\d\d-\d\d)"
TIME = r"\d\d:\d\d (?=\*\*[^*:\n]{1,40}:\*\*)"  # before a speaker's name
REWIND = "- ↩ Messages taken back: "  # and how many
APPROVED_PLAN = "The plan, which was approved:"


class Part(NamedTuple):
    """The lines of one message, of a run of tool calls, or of a mark between messages."""

    kind: Literal["prompt", "reply", "calls", "rewind", "heading"]
    start: int
    end: int
    speaker: str = ""
    time: str = ""
    label_length: int = 0  # of the time and the speaker, on its first line
    is_rewound: bool = False

    def text(self, lines: Sequence[str]) -> str:
        return "\n".join(lines[self.start : self.end])[self.label_length :].strip()


def parts_of(lines: Sequence[str], agent: str) -> list[Part]:
    """Divide a session note's lines. Notes of release 1.1 have no times."""
    known = rf"{YOU}|(?i:{re.escape(agent.partition('.')[0])})"
    label = re.compile(rf"(?:({TIME})|(?=\*\*(?:{known}):))\*\*([^*:]+):\*\*")
    parts = [Part("heading", 0, 0)]
    for number, line in enumerate(lines):
        if match := label.match(line):
            time = (match[1] or "").strip()
            kind: Literal["prompt", "reply"] = "prompt" if match[2] == YOU else "reply"
            parts.append(Part(kind, number, 0, match[2], time, match.end()))
        elif line.startswith(TOOL_CALL) and parts[-1].kind != "calls":
            parts.append(Part("calls", number, 0))
        elif line.startswith(REWIND):
            parts.append(Part("rewind", number, 0))
        elif line.startswith("## ") and re.fullmatch(DAY_HEADING, line):
            parts.append(Part("heading", number, 0))
    ends = [*(part.start for part in parts[1:]), len(lines)]
    rewound = _rewound(parts, lines)
    return [
        part._replace(end=end, is_rewound=part in rewound)
        for part, end in zip(parts, ends, strict=True)
    ]


def _rewound(parts: list[Part], lines: Sequence[str]) -> set[Part]:
    """Find the messages that were taken back, with their tool calls."""
    standing: list[Part] = []
    rewound = set()
    for part in parts:
        if part.kind == "rewind":
            written = re.match(r"\d{1,9}", lines[part.start].removeprefix(REWIND))
            count = int(written[0]) if written else 0
            while count and standing:
                count -= standing[-1].kind != "calls"
                rewound.add(standing.pop())
        elif part.kind != "heading":
            standing.append(part)
    return rewound


def narration_among(parts: list[Part], lines: Sequence[str]) -> set[Part]:
    """Find what the agent said while it worked: all but a plan and the last reply of a turn."""
    narration = set()
    is_closed = False  # by a later reply of the same turn
    for part in reversed(parts):
        if part.kind == "prompt":
            is_closed = False
        elif part.kind == "reply" and not part.is_rewound:
            if is_closed and not part.text(lines).startswith(APPROVED_PLAN):
                narration.add(part)
            is_closed = True
    return narration


class Roles:
    """Tells the agent's work from the talk around it."""

    def __init__(self, parts: list[Part], lines: Sequence[str]) -> None:
        narration = narration_among(parts, lines)
        self._prompts = [part.start for part in parts if part.kind == "prompt"]
        self.cuts: list[int] = []  # the lines at which work starts and ends, in turn
        for part in parts:
            is_work = part.kind == "calls" or part in narration
            if is_work != (len(self.cuts) % 2 == 1):
                self.cuts.append(part.start)

    def of_lines(self, first: int, last: int) -> str:
        if bisect_right(self.cuts, last) % 2:
            return WORK
        has_prompt = bisect_left(self._prompts, first) < bisect_right(self._prompts, last)
        return PROMPT if has_prompt else ""


def is_imported(properties: Properties) -> bool:
    return {"session_id", "source_jsonl", "recall_digest"} <= properties.values.keys()


def session_body(body: Body, parts: list[Part]) -> Body:
    """Make the days its only headings, and blank what was taken back so that no search finds it."""
    lines, prose_lines = list(body.lines), list(body.prose_lines)
    for part in parts:
        if part.is_rewound or part.kind == "rewind":
            blank = [""] * (part.end - part.start)
            lines[part.start : part.end] = prose_lines[part.start : part.end] = blank
    days = [
        Heading(number, 2, line[3:])
        for number, line in enumerate(body.lines)
        if line.startswith("## ") and re.fullmatch(DAY_HEADING, line)
    ]
    structure = body.structure._replace(headings=[*filter(None, [body.opening]), *days])
    return body._replace(lines=lines, prose_lines=prose_lines, structure=structure, fields=[])


def without_markup(prose: str) -> str:
    """Keep what was said from naming tags, links or fields, and a tool from passing for a name."""
    said = re.sub(f"(?m)^{TOOL_CALL}.*", "", prose)
    return said.replace("::", ":").replace("#", "").replace("[", "(")


def without_times(text: str) -> str:
    return re.sub(f"(?m)^{TIME}", "", text) if ":**" in text else text


def session_timeline(file: NoteFile, properties: Properties, body: Body) -> Timeline:
    started = DateReader(UNKNOWN_STYLE).from_creation_keys(properties, None) or file_date(
        file.committed, file.mtime
    )
    days = {
        heading: NoteDate(heading.text, None, "heading")
        for heading in body.structure.headings
        if heading.level == 2
    }
    return Timeline(
        max([started, *days.values()], key=lambda dated: dated.date), started, days, [], [], []
    )
