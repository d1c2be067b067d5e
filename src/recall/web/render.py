"""A note as HTML for the reader. Raw HTML stays text, and nothing that a note names is ever loaded."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from recall.analysis.markup import WIKILINK, is_machine_line, link_target

_EXTERNAL = re.compile(r"(?i)https?://|mailto:")
_WIKILINK = re.compile(f"!?{WIKILINK}")


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("link_open", "a", 1).attrSet("data-ref", link_target(match[1]))
        state.push("text", "", 0).content = match[1].rpartition("|")[2]
        state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _link(renderer: Any, tokens: Sequence[Token], position: int, *_: Any) -> str:
    address = str(tokens[position].attrGet("href") or "")
    if _EXTERNAL.match(address):
        return f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">'
    reference = str(tokens[position].attrGet("data-ref") or unquote(address.partition("#")[0]))
    return f'<a href="#" data-ref="{escape(reference)}">'


def _image(renderer: Any, tokens: Sequence[Token], position: int, *_: Any) -> str:
    return f'<span class="image">{escape(tokens[position].content or "image")}</span>'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A link with any other scheme is left as the text it is."""
        return bool(_EXTERNAL.match(url)) or not re.match(r"[^/?#]*:|//", unquote(url))


_MARKDOWN = _Markdown("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.inline.ruler.before("link", "wikilink", _wikilink)
_MARKDOWN.add_render_rule("link_open", _link)
_MARKDOWN.add_render_rule("image", _image)


def render(text: str, body_line: int) -> str:
    """Each block carries the lines of the file that it came from, so that a citation can be scrolled to."""
    numbered = [(n, line) for n, line in enumerate(text.split("\n"), 1) if n >= body_line and not is_machine_line(line)]
    tokens = _MARKDOWN.parse("\n".join(line for _, line in numbered))
    for token in tokens:
        token.attrs.pop("style", None)  # column alignment, which the content security policy would refuse
        if token.map and token.type != "inline":
            token.attrSet("data-line", numbered[token.map[0]][0])
            token.attrSet("data-end", numbered[min(token.map[1], len(numbered)) - 1][0])
        if token.type == "inline" and token.children and (box := re.match(r"\[([ xX])\] ", token.children[0].content)):
            token.children[0].content = "☐☑"[box[1] != " "] + token.children[0].content[3:]
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
