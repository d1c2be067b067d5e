"""Whether a note still holds, and which notes it replaces or amends, as decision records say it."""

import os
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from recall.parsing.inline import MARKDOWN_LINK, WIKILINK, link_target, unlink
from recall.parsing.labels import Field, sections_called
from recall.parsing.links import link_definitions
from recall.parsing.paths import without_extension
from recall.parsing.properties import Properties
from recall.parsing.records import SUCCESSIONS, Heading, Mention
from recall.text.analyzer import fold
from recall.text.dates import YEAR
from recall.text.lang import ANY

ACTIVE = "active"

NOT_IN_FORCE = ANY.not_in_force
_WORDINGS = (
    rf"(?i)\b(?:(?P<superseded_by>{ANY.superseded_by})|(?P<supersedes>{ANY.supersedes})"
    rf"|(?P<amended_by>{ANY.amended_by})|(?P<amends>{ANY.amends}))\b"
)
_IN_PART = f"(?i){ANY.in_part}"
_SERIES = r"(?:[a-z]{2,20}-){0,2}(?:m?adr|rfc|rfd|dr|decision|record)(?:-[a-z]{2,20}){0,3}"
_NUMBERED = rf"(?i)(?<![\w-])({_SERIES})[-_ ]{{0,2}}#?(\d{{1,5}})(?!\d)"
_BARE_NUMBER = r"(?:^|,|\band\b)\s*#?(\d{1,5})(?![\w-]|[.:/]\d)"
_PLACEHOLDER = r"(?i)n/?a\b.*|none\b.*|nothing|tbd|null|false|[\W_]*"


class StatedStatus(NamedTuple):
    status: str
    successions: set[Mention]


def read_status(
    properties: Properties, fields: list[Field], lines: list[str], headings: list[Heading]
) -> StatedStatus:
    """`lines` have their code blanked."""
    in_frontmatter = properties.first("status", "metadata.status")
    statement = [in_frontmatter] if in_frontmatter else _statement(fields, lines, headings)
    rows = [f"{each.label} {each.value}" for each in fields if re.fullmatch(_WORDINGS, each.label)]
    in_text = set()
    if statement or rows:
        body = "\n".join(lines)
        in_text = {
            found for line in (*statement, *rows) for found in _successions(_inlined(line, body))
        }
    status = _word(statement[0], in_text) if statement else ACTIVE
    if status in ("superseded", "amended") and not in_text:  # the link may stand further down
        later = (
            found
            for line in lines
            if "](" in line or "[[" in line
            for found in _successions(line[:2000])
        )
        in_text = {
            found._replace(how=f"{status}_by") for found in later if found.how.endswith("_by")
        }
    if status in NOT_IN_FORCE:  # a proposal replaces nothing yet
        in_text = {found for found in in_text if found.how.endswith("_by")}
    if not statement:  # outside a decision record, "Replaces: the old pump" is about no note
        in_text = {found for found in in_text if any(row.startswith("super") for row in rows)}
    return StatedStatus(status, in_text | set(_in_frontmatter(properties)))


def _statement(fields: list[Field], lines: list[str], headings: list[Heading]) -> list[str]:
    """The lines that give the status.

    Minutes report statuses too, so below the header it takes a usual word.
    """
    stated = [each for each in fields if re.fullmatch(ANY.status_label, each.label) and each.value]
    for each in sorted(stated, key=lambda each: not _is_usual(each.value)):
        is_short = len(each.value.split()) <= 3 and each.value[0].isalpha()
        if (each.is_in_header and is_short) or (
            _is_usual(each.value) and (each.is_in_header or len(stated) == 1)
        ):
            # adr-tools puts "Supersedes …" on a line of its own, with no colon.
            following = (line.lstrip("-*+ ") for line in lines[each.line + 1 : each.line + 5])
            return [each.value, *(line[:2000] for line in following if re.match(_WORDINGS, line))]
    sections = sections_called(ANY.status_label, lines, headings)
    if (
        len(sections) == 1
        and sections[0]
        and (_is_usual(sections[0][0]) or sections[0][0].isalpha())
    ):
        return sections[0]
    return []


def _words(text: str) -> list[str]:
    """A status that is struck out no longer holds."""
    plain = unicodedata.normalize("NFKC", unlink(re.sub("~~[^~]*~~|<!--.*?-->", "", text)))
    return re.findall(r"\w+", plain.lower().replace("_", " "))


def _is_usual(text: str) -> bool:
    words = _words(text)
    is_template = "|" in text and sum(word in ANY.statuses for word in words) > 2
    is_succession = re.search(_WORDINGS, " ".join(words[:4])) or re.search(
        ANY.replaced_by_between, text
    )
    return (
        bool(words)
        and not is_template
        and (any(word in ANY.statuses for word in words[:2]) or bool(is_succession))
    )


def _word(text: str, successions: set[Mention]) -> str:
    words = _words(text)
    usual = ANY.statuses.get(words[0]) if words else None
    if usual != "superseded" and usual:
        return usual
    is_replaced = (
        usual
        or any(found.how.endswith("_by") for found in successions)
        or "superseded" in words[:3]
    )
    if is_replaced and re.search(_IN_PART, text):
        return "amended"
    if usual or any(found.how == "superseded_by" for found in successions):
        return "superseded"
    if not words or re.match(_WORDINGS, " ".join(words)):
        return ACTIVE
    opening = re.split(r"[.,;:(]| [-–—] ", text.strip(" .([:"))[0]
    return "-".join(_words(opening)[:3]) or words[0]


def _inlined(line: str, body: str) -> str:
    """With each reference link's address in its place."""
    if "[" not in line or "]:" not in body:
        return line
    addresses = link_definitions(body)

    def inline(match: re.Match[str]) -> str:
        address = addresses.get(fold(match[2] or match[1]))
        return f"[{match[1]}]({address})" if address else match[0]

    return re.sub(r"(?<!\[)\[([^\[\]]{1,300})\](?:\[([^\[\]]{0,300})\])?(?![(\]])", inline, line)


def _successions(line: str) -> Iterator[Mention]:
    wordings = list(re.finditer(_WORDINGS, line))
    for position, match in enumerate(wordings):
        how = str(match.lastgroup)
        end = wordings[position + 1].start() if position + 1 < len(wordings) else len(line)
        around = line[max(match.start() - 20, 0) : end]
        if re.search(r"(?i)\b(?:not|never|be|if|when) $", line[: match.start()]):
            continue
        if re.search(_IN_PART, unlink(around)):
            how = "amended_by" if how.endswith("_by") else "amends"
        may_be_a_title = match[0].lower().startswith(("super", "deprecated"))
        yield from (
            Mention(name, how) for name in _references(line[match.end() : end], may_be_a_title)
        )
    if not line.isascii() and (replaced := re.search(ANY.replaced_by_between, line)):
        how = "amended_by" if re.search(_IN_PART, line) else "superseded_by"
        yield from (
            Mention(name, how)
            for name in _references(replaced[1] or replaced[2], may_be_a_title=False)
        )


def _references(text: str, may_be_a_title: bool) -> list[str]:
    """The notes that the text names: by link, or else by number, or else by what it says."""
    text = text.strip(" \t:：*_")
    names = [link_target(inner) for inner in re.findall(WIKILINK, text)]
    addresses = [address for _, address in re.findall(MARKDOWN_LINK, text)]
    for address in addresses or re.findall(r"https?://\S+\.md\b", text):
        path = unquote(address.strip("<>").partition("#")[0]).rstrip("/")
        if "://" not in path or path.endswith(".md"):
            names.append(os.path.basename(path) if "://" in path else path)
    # A sentence that goes on may mention other records.
    first_sentence = re.split(
        r"(?<=[^\d\s])[.;] | (?:because|which|see) ", re.sub(WIKILINK, "", text)
    )[0]
    names += _numbers(
        re.sub(MARKDOWN_LINK, "", first_sentence) if names else unlink(first_sentence)
    )
    if may_be_a_title and not re.search(r"[\[\]]", text) and not re.fullmatch(_PLACEHOLDER, text):
        names.append(text.rstrip(". "))
    return [without_extension(name) for name in names if name]


def _numbers(text: str) -> list[str]:
    numbered = [_number_name(series, number) for series, number in re.findall(_NUMBERED, text)]
    bare = re.findall(_BARE_NUMBER, text) if numbered or re.match(r"#?\d", text) else []
    return numbered + [
        _number_name("", number) for number in bare if not re.fullmatch(YEAR, number)
    ]


def _number_name(series: str, number: str) -> str:
    """ADR-7 and 0007 are one name. A series with a name of its own, such as WEB-ADR, keeps it."""
    return f"#{series.lower()}-{int(number)}" if "-" in series else f"#{int(number)}"


def own_numbers(stem: str, title: str) -> set[str]:
    """What a numbered record answers to, by its file's name or else by its title."""
    if match := re.match(_NUMBERED, stem) or re.match(_NUMBERED, title):
        return {_number_name(match[1], match[2]), _number_name("", match[2])}
    match = re.match(r"(\d{1,5})(?:[-_ .]+(?=[^\W\d])|$)", stem) or re.match(r"(\d{1,4})\. ", title)
    return {_number_name("", match[1])} if match and not re.fullmatch(YEAR, match[1]) else set()


def _in_frontmatter(properties: Properties) -> Iterator[Mention]:
    """A comma may part two names or belong to one, so both readings are offered.

    A dangling one does no harm.
    """
    for key in SUCCESSIONS if properties.values else ():
        for name in {*properties.all(key), *properties.items(key)}:
            link = re.fullmatch(MARKDOWN_LINK, name)
            yield Mention(without_extension(unquote(link[2].strip("<>")) if link else name), key)
            if re.fullmatch(_NUMBERED, name) or name.isdecimal():
                yield from (Mention(number, key) for number in _numbers(name))
