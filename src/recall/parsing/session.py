"""A note that `recall import` wrote.

Whatever its messages say, they set no heading, date, status, tag or link.
"""

import re

from recall.parsing.body import Body
from recall.parsing.dates import DateReader, NoteDate, Timeline, file_date
from recall.parsing.properties import Properties
from recall.parsing.records import Heading, NoteFile

DAY_HEADING = r"## (\d{4}-\d\d-\d\d)"


def is_imported(properties: Properties) -> bool:
    return {"session_id", "source_jsonl", "recall_digest"} <= properties.values.keys()


def session_body(body: Body) -> Body:
    days = [
        Heading(number, 2, line[3:])
        for number, line in enumerate(body.lines)
        if line.startswith("## ") and re.fullmatch(DAY_HEADING, line)
    ]
    structure = body.structure._replace(headings=[*filter(None, [body.opening]), *days])
    return body._replace(structure=structure, fields=[])


def without_markup(prose: str) -> str:
    return prose.replace("::", ":").replace("#", "").replace("[", "(")


def session_timeline(file: NoteFile, properties: Properties, body: Body) -> Timeline:
    started = DateReader(None).from_creation_keys(properties, None) or file_date(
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
