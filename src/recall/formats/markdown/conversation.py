"""A note that `recall import` wrote. Whatever its messages say, they set no heading, date, status, tag or link."""

import re

from recall.formats import Heading, NoteFile
from recall.formats.markdown.body import Body
from recall.formats.markdown.dating import Dated, Dating, of_file
from recall.formats.markdown.properties import Properties
from recall.formats.markdown.timeline import Timeline

DAY_HEADING = r"## (\d{4}-\d\d-\d\d)"


def is_imported(properties: Properties) -> bool:
    return {"session_id", "source_jsonl", "recall_digest"} <= properties.values.keys()


def as_said(body: Body) -> Body:
    days = [
        Heading(number, 2, line[3:])
        for number, line in enumerate(body.lines)
        if line.startswith("## ") and re.fullmatch(DAY_HEADING, line)
    ]
    structure = body.structure._replace(headings=[*filter(None, [body.opening]), *days])
    return body._replace(structure=structure, labelled=[])


def without_markup(prose: str) -> str:
    return prose.replace("::", ":").replace("#", "").replace("[", "(")


def timeline_of(file: NoteFile, properties: Properties, body: Body) -> Timeline:
    started = Dating(None).of_creation(properties, None) or of_file(file.committed, file.mtime)
    days = {heading: Dated(heading.text, None, "heading") for heading in body.structure.headings if heading.level == 2}
    return Timeline(max([started, *days.values()], key=lambda dated: dated.date), started, days, [], [], [])
