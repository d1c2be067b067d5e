"""The people that minutes and records list as present or responsible."""

import re
from collections.abc import Iterator

from recall.analysis.markup import unlink
from recall.formats.markdown.body import Body
from recall.formats.markdown.labels import items_below, sections_called

_LABEL = (
    r"attendees?|attendance|attending|in attendance|(?:people |members )?present|participants|deciders|decision makers"
    r"|authors?|author\(s\)|asistentes|participantes|presentes|autor(?:a|es)?|参[会加与]人员?|与会者|[出参][席加]者|出席人?员?|作者"
)
_NOBODY = r"(?i)n/?a|none|nobody|tbd|all|everyone|others?|etc|todos|you|your name.*"
_PARTICLES = ("de", "del", "la", "van", "von", "der", "da", "di", "bin", "al")


def listed_people(body: Body) -> Iterator[str]:
    lines = [line for section in sections_called(_LABEL, body.prose_lines, body.structure.headings) for line in section]
    for each in body.labelled:
        if re.fullmatch(_LABEL, each.label):
            lines += [each.value] if each.value else items_below(body.prose_lines, each.line)
    for line in lines:
        # "Team members: Ana (chair), Bo"
        listed = re.sub(r"[(（<][^()<>]*[)）>]", "", unlink(line)).replace("：", ":").rpartition(":")[2]
        for piece in re.split(r"[,;、，/&]| (?:and|y) ", listed):
            name = re.split(r" [-–—] ", piece.strip(" \t*_+-.@[]`\\"))[0]
            if _is_name(name):
                yield name


def _is_name(text: str) -> bool:
    """One word, such as a handle, or a few that are capitalised."""
    words = [word for word in text.split() if word not in _PARTICLES]
    if not 1 <= len(words) <= 4 or not re.fullmatch(r"[^\W\d_][\w .'’-]{1,40}", text) or re.fullmatch(_NOBODY, text):
        return False
    return len(words) == 1 or not any(word[0].islower() for word in words)
