"""Passages as an agent reads them: cited, dated and set off as quotations."""

import re
from collections.abc import Sequence

from recall import limits
from recall.analysis.languages import UNSPACED
from recall.plumbing.quoting import block_quote, code_span, inert
from recall.records import DATE_LABELS, Excerpt
from recall.search.citing import snippet_at
from recall.search.windows.window import Window
from recall.views import Quote

_LONGEST_LABEL = 80


def cost(text: str) -> int:
    """In characters, where one of Chinese or Japanese counts as a whole token."""
    wide = 0 if text.isascii() else len(re.findall(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]", text))
    return len(text) + wide * (limits.CHARACTERS_PER_TOKEN - 1)


def quote_of(note: Excerpt, window: Window) -> Quote:
    passage, snippet = window.passage, snippet_at(window)
    return Quote.of(note)._replace(
        line=passage.line + snippet.first_line,
        end_line=passage.line + snippet.last_line,
        date=passage.date,
        date_source=passage.date_source,
        section=passage.section,
        text=snippet.text,
    )


def rendered(quotes: Sequence[Quote]) -> str:
    blocks = []
    previous = None
    for quote in quotes:
        details = [DATE_LABELS.get(quote.date_source, "") + quote.date, quote.section.rpartition(" > ")[2]]
        heading = ""
        if quote.path != previous:
            heading = f"## {inert(quote.title[:_LONGEST_LABEL])}\n"
            details.append("" if quote.status == "active" else quote.status)
        labels = [code_span(quote.citation), *(inert(detail[:_LONGEST_LABEL]) for detail in details if detail)]
        if heading:
            labels += [f"amended by {code_span(path)}" for path in quote.amended_by[-1:]]
        blocks.append(f"{heading}{' · '.join(labels)}\n{block_quote(quote.text)}")
        previous = quote.path
    return "\n\n".join(blocks)
