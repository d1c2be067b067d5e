"""Passages as an agent reads them: cited, dated and set off as quotations."""

from collections.abc import Collection, Sequence

from recall.results import DATE_LABELS, Excerpt, Quote
from recall.search.hits import SearchResult
from recall.search.linear import softmax
from recall.search.snippets.windows import Window
from recall.system.escaping import block_quote, code_span, escape_markdown

_LONGEST_LABEL = 80


def note_probabilities(results: Sequence[SearchResult]) -> list[float]:
    """Estimate how likely each note is to be the one that answers."""
    return softmax([result.log_odds for result in results])


def quote_of(note: Excerpt, window: Window) -> Quote:
    passage, snippet = window.passage, window.snippet()
    return Quote.of(note)._replace(
        line=passage.line + snippet.first_line,
        end_line=passage.line + snippet.last_line,
        date=passage.date,
        date_source=passage.date_source,
        section=passage.section,
        text=snippet.text,
    )


def rendered(quotes: Sequence[Quote], foreign: Collection[str] = ()) -> str:
    """Write quotes as markdown. `foreign` lists the notes that are of another project."""
    blocks = []
    previous = None
    for quote in quotes:
        details = [
            DATE_LABELS.get(quote.date_source, "") + quote.date,
            quote.section.rpartition(" > ")[2],
        ]
        heading = ""
        if quote.path != previous:
            heading = f"## {escape_markdown(quote.title[:_LONGEST_LABEL])}\n"
            details.append("" if quote.status == "active" else quote.status)
            details.append(_project_label(quote, quote.path in foreign))
        labels = [
            code_span(quote.citation),
            *(escape_markdown(detail[:_LONGEST_LABEL]) for detail in details if detail),
        ]
        if heading:
            labels += [f"amended by {code_span(path)}" for path in quote.amended_by[-1:]]
        blocks.append(f"{heading}{' · '.join(labels)}\n{block_quote(quote.text)}")
        previous = quote.path
    return "\n\n".join(blocks)


def _project_label(quote: Quote, is_foreign: bool) -> str:
    if quote.project:
        return f"{'another project,' if is_foreign else 'project'} {quote.project}"
    return f"said in {quote.said_in}" if quote.said_in else ""
