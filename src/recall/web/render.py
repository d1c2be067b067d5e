"""A note as HTML for the reader.

Raw HTML stays text, and nothing outside the corpus is ever loaded.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from recall.parsing.inline import BLOCK_ID, IMAGE_NAME, WIKILINK, is_machine_line, link_target
from recall.parsing.session import parts_of

Lines = list[tuple[int, str]]  # each with its number in the file

_EXTERNAL = re.compile(r"(?i)https?://|mailto:")
_WIKILINK = re.compile(f"!?{WIKILINK}")
_LOGSEQ_LINK = re.compile(
    rf"\[(?P<label>[^\[\]\n]{{1,300}})\]"
    rf"\((?:\[\[(?P<page>[^\[\]\n]{{1,300}})\]\]|\(\((?P<labelled>{BLOCK_ID})\)\))\)"
    rf"|\(\((?P<block>{BLOCK_ID})\)\)"
)
_EDITOR_MARKS = r"(?<=\))\{:(?:height|width)[^{}]{0,80}\}|#\+(?:BEGIN|END)_\w+| \^[\w-]{1,40}$"

_BULLET = r"(?:[-*+]|\d{1,9}[.)])(?: |$)"
_FENCE = rf"(?:{_BULLET})?(```|~~~)"


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    target = link_target(match[1])
    if not silent and match[0].startswith("!") and re.search(IMAGE_NAME, target):
        image = state.push("image", "img", 0)
        image.attrSet("src", target)
        image.content = target
    elif not silent:
        state.push("link_open", "a", 1).attrSet("data-link", match[1])
        state.push("text", "", 0).content = match[1].rpartition("|")[2]
        state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _logseq_link(state: StateInline, silent: bool) -> bool:
    """Read [label]([[Page]]), [label](((block))) and ((block))."""
    match = _LOGSEQ_LINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        target = match["page"] or match["labelled"] or match["block"]
        state.push("link_open", "a", 1).attrSet("data-link", target)
        state.push("text", "", 0).content = match["label"] or target
        state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _link(renderer: Any, tokens: Sequence[Token], position: int, *_: Any) -> str:
    address = str(tokens[position].attrGet("href") or "")
    if _EXTERNAL.match(address):
        return f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">'
    link = str(tokens[position].attrGet("data-link") or unquote(address))
    return f'<a href="#" data-ref="{escape(link_target(link))}" data-link="{escape(link)}">'


def _image(renderer: Any, tokens: Sequence[Token], position: int, *_: Any) -> str:
    """The page turns a local one into a picture."""
    address = str(tokens[position].attrGet("src") or "")
    local = "" if _EXTERNAL.match(address) else f' data-image="{escape(unquote(address))}"'
    return f'<span class="image"{local}>{escape(tokens[position].content or "image")}</span>'


def _code(renderer: Any, tokens: Sequence[Token], position: int, *_: Any) -> str:
    """Each line is an element, so that one of a long block can be cited."""
    token = tokens[position]
    first = int(token.attrGet("data-line") or 0) + (token.type == "fence")
    lines = "".join(
        f'<span data-line="{number}" data-end="{number}">{escape(line)}\n</span>'
        for number, line in enumerate(token.content.removesuffix("\n").split("\n"), first)
    )
    return f"<pre><code>{lines}</code></pre>\n"


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A link with any other scheme is left as the text it is."""
        return bool(_EXTERNAL.match(url)) or not re.match(r"[^/?#]*:|//", unquote(url))


_MARKDOWN = _Markdown("commonmark", {"html": False, "maxNesting": 60}).enable(
    ["table", "strikethrough"]
)
_MARKDOWN.inline.ruler.before("link", "wikilink", _wikilink)
_MARKDOWN.inline.ruler.before("link", "logseq_link", _logseq_link)
_MARKDOWN.inline.add_terminator_char("(")
_MARKDOWN.add_render_rule("link_open", _link)
_MARKDOWN.add_render_rule("image", _image)
_MARKDOWN.add_render_rule("fence", _code)
_MARKDOWN.add_render_rule("code_block", _code)


def render(text: str, first_line: int, body_line: int, agent: str | None) -> str:
    """Render a note, or with `agent` a conversation.

    Each block carries the lines of the file that it came from, so that a citation can be found.
    """
    numbered = list(enumerate(text.split("\n"), first_line))
    body = [(number, line) for number, line in numbered if number >= body_line]
    if agent is not None:
        return "".join(_as_conversation(body, agent))
    return _blocks(
        [(number, re.sub(_EDITOR_MARKS, "", line)) for number, line in _without_machine_lines(body)]
    )


def links_in(html: str) -> list[str]:
    """List the links to other notes in what `render` wrote."""
    return list(dict.fromkeys(map(unescape, re.findall(r' data-link="([^"]*)">', html))))


def render_value(value: Any) -> str:
    """A property's value, with its links."""
    if isinstance(value, dict):
        return ", ".join(f"{escape(str(key))} {render_value(item)}" for key, item in value.items())
    if isinstance(value, list):
        # YAML reads an unquoted [[link]] as a list in a list.
        is_link = len(value) == 1 and isinstance(value[0], list) and len(value[0]) == 1
        return (
            render_value(f"[[{value[0][0]}]]") if is_link else ", ".join(map(render_value, value))
        )
    return "" if value is None else str(_MARKDOWN.renderInline(str(value)))


def _without_machine_lines(lines: Lines) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if not is_machine_line(line):
            yield number, line
        elif bullet := re.match(r"[ \t]*- ", line):  # its children still need their parent
            yield number, bullet[0]


def _as_conversation(numbered: Lines, agent: str) -> Iterator[str]:
    for part in parts_of([line for _, line in numbered], agent):
        lines = numbered[part.start : part.end]
        rewound = " rewound" if part.is_rewound else ""
        if part.speaker:
            number, first = lines[0]
            lines[0] = (number, first[part.label_length :].lstrip())
            side = "person" if part.kind == "prompt" else "agent"
            time = f" <time>{part.time}</time>" if part.time else ""
            label = f'<div class="speaker">{escape(part.speaker)}{time}</div>'
            yield f'<section class="turn {side}{rewound}">{label}{_blocks(lines)}</section>'
        elif part.kind == "heading":
            yield _blocks(lines)
        else:
            yield f'<div class="calls{rewound}">{_blocks(lines)}</div>'


def _blocks(numbered: Lines) -> str:
    tokens = _MARKDOWN.parse("\n".join(with_regular_lists([line for _, line in numbered])))
    for token in tokens:
        # Column alignment, which the content security policy would refuse.
        token.attrs.pop("style", None)
        if token.map and token.type != "inline":
            token.attrSet("data-line", numbered[token.map[0]][0])
            token.attrSet("data-end", numbered[min(token.map[1], len(numbered)) - 1][0])
        if (
            token.type == "inline"
            and token.children
            and (box := re.match(r"\[([ xX])\] ", token.children[0].content))
        ):
            token.children[0].content = "☐☑"[box[1] != " "] + token.children[0].content[3:]
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


class _Item(NamedTuple):
    indent: int  # as written
    content: int  # where its text starts, as written
    new_content: int


def with_regular_lists(lines: list[str]) -> list[str]:
    """Each item starts where its parent's text does. No line is added or dropped."""
    if not any(re.match(rf" *\t[ \t]*{_BULLET}", line) for line in lines):
        return lines
    regular = []
    items: list[_Item] = []
    fence = None
    for line in lines:
        text = line.lstrip(" \t")
        margin = line[: len(line) - len(text)]
        indent = len(margin.expandtabs(4))
        while text and not fence and items and indent <= items[-1].indent:
            items.pop()
        start = items[-1].new_content if items else 0
        bullet = None if fence else re.match(_BULLET, text)
        if bullet and (items or "\t" in margin or indent < 4):
            width = len(bullet[0].rstrip()) + 1
            items.append(_Item(indent, indent + width, start + width))
            line = " " * start + text
        elif items:
            extra = max(indent - items[-1].content, 0)
            line = " " * (start + (extra if fence or extra > 4 else 0)) + text
        regular.append(line)
        marker = re.match(_FENCE, text)
        if marker and fence in (None, marker[1]) and text.count(marker[1]) == 1:
            fence = None if fence else marker[1]
    return regular
