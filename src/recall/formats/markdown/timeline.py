"""Which date holds for each line of a note."""

import os
import re
from bisect import bisect_right
from typing import NamedTuple

from recall.analysis.conflicts import original_name
from recall.analysis.dates import YEAR
from recall.formats import Heading, NoteFile
from recall.formats.markdown import entries
from recall.formats.markdown.body import Body
from recall.formats.markdown.dating import DATE_LABEL, Dated, Dating, of_file
from recall.formats.markdown.labels import sections_called
from recall.formats.markdown.properties import Properties

NOT_ITS_OWN = ("mtime", "git")
_MOST_WARNINGS = 3


class Timeline(NamedTuple):
    of_note: Dated
    outside_entries: Dated
    by_heading: dict[Heading, Dated]
    cuts: list[int]  # the lines at which an entry without a heading starts or ends
    after_cut: list[Dated | None]
    warnings: list[str]

    def at(self, line: int, path: tuple[Heading, ...]) -> Dated:
        position = bisect_right(self.cuts, line)
        under_headings = (self.by_heading[heading] for heading in reversed(path) if heading in self.by_heading)
        return (self.after_cut[position - 1] if position else None) or next(under_headings, self.outside_entries)


def read_timeline(
    file: NoteFile, folders: list[str], stem: str, title: str, properties: Properties, body: Body, order: str | None
) -> Timeline:
    dating = Dating(order)
    from_path = dating.of_path([os.path.basename(file.source.root), *folders], original_name(stem) or stem)
    is_of_one_day = from_path and not from_path.end
    may_hold_dates = not is_of_one_day and re.search(YEAR, f"{title} {file.text}")
    by_heading: dict[Heading, Dated] = {}
    by_line: dict[int, Dated | None] = {}
    in_text = None
    if may_hold_dates:
        by_heading, by_line = _entries(body, stem, dating)
        in_text = _in_text(title, body, bool(by_heading or by_line), dating)
    # The text may say which day of its month a note is from.
    if from_path and not (in_text and from_path.date <= in_text.date <= (from_path.end or "")):
        in_text = from_path
    own = dating.of_creation(properties, from_path) or in_text or dating.of_update(properties, body.labelled)
    dated_entries = [*by_heading.values(), *filter(None, by_line.values())]
    # A running log is as new as its newest entry, and its preamble is no newer.
    newest = max(dated_entries, key=lambda entry: (entry.date, entry.time or ""), default=None)
    outside = own or (newest._replace(time=None) if newest else of_file(file.committed, file.mtime))
    warnings = dating.warnings[:_MOST_WARNINGS]
    return Timeline(newest or outside, outside, by_heading, list(by_line), list(by_line.values()), warnings)


def _entries(body: Body, stem: str, dating: Dating) -> tuple[dict[Heading, Dated], dict[int, Dated | None]]:
    headings = body.structure.headings
    by_heading = {}
    for heading, found in entries.heading_entries(headings, entries.dated_headings(headings, dating.order)).items():
        if dated := dating.read(found, heading.text, "a heading", "heading"):
            by_heading[heading] = dated
    by_line: dict[int, Dated | None] = {}
    # Under dated headings, a line that opens with a date only mentions it.
    for entry in entries.line_entries(body.prose_lines, headings, stem, dating.order) if not by_heading else ():
        by_line[entry.start] = dating.read(entry.found, entry.text, "an entry", "heading")
        by_line[entry.end] = None
    return by_heading, by_line


def _in_text(title: str, body: Body, is_log: bool, dating: Dating) -> Dated | None:
    headings = body.structure.headings
    below_title = body.prose_lines[body.opening.line + 1 :] if body.opening else body.prose_lines
    first_line = next((line for line in below_title if line.strip(" \t=")), "#")
    alone = [] if is_log or first_line.startswith("#") else [first_line]
    sections = sections_called(DATE_LABEL, body.prose_lines, headings)
    if len(sections) == 1:
        alone += sections[0][:1]
    if stated := dating.of_text(body.labelled, alone):
        return stated
    if is_log:
        return None
    dated = entries.dated_headings(headings, dating.order)
    found = entries.date_of_heading(title, dating.order) or (dated.popitem()[1] if len(dated) == 1 else None)
    # An unclear date in a file's name has had its warning.
    return dating.read(found, title, "its title", "text") if found and (found.day or headings) else None
