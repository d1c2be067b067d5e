"""Finds the notes to add to a prompt."""

from dataclasses import replace

from recall.agents.events import HookEvent
from recall.answers.context import pack
from recall.answers.quotes import rendered
from recall.hooks import relevance
from recall.hooks.state import ShownLines
from recall.index.workspace import HOOK, Access, Workspace
from recall.parsing.item import is_item
from recall.parsing.properties import Properties
from recall.results import NO_FILTERS, Context, Hit, Quote
from recall.search.hits import SearchResult
from recall.search.options import Options, checked_query
from recall.search.pipeline import search
from recall.sources.projects import Project, project_of

_BUDGET = 2400  # characters
_MOST_NOTES = 2


def notes_for(workspace: Workspace, event: HookEvent, shown: ShownLines) -> Context:
    """Quote what bears on the prompt, and is new to the session."""
    context = Context("", [], weak=True)
    for query in relevance.requests_in(event.prompt):
        context = _notes_about(query, workspace, event, shown)
        if context.passages:
            break
    return context


def _notes_about(query: str, workspace: Workspace, event: HookEvent, shown: ShownLines) -> Context:
    options = Options(top=5, drops_copies=True)
    found = search(workspace, checked_query(query), NO_FILTERS, options, Access(budget=HOOK))
    relevant = []
    for result in found.results:
        # A hit's score may be that of a surer one below it.
        hit = replace(result.hit, score=min(result.hit.score, result.confidence))
        if relevance.bears_on(hit, query) and not _is_this_session(hit, event):
            relevant.append(result)
    relevant = [each for each in relevant if each.hit.kind != "session"] or relevant
    quotes = shown.new_among(_quotes(relevant[:_MOST_NOTES]))
    workspace.record_recalls(found.digests(quote.path for quote in quotes))
    foreign = {result.hit.path for result in relevant if _is_foreign(result.hit, event)}
    return Context(rendered(quotes, foreign), quotes, not quotes, list(found.notices))


def _quotes(results: list[SearchResult]) -> list[Quote]:
    """Quote an item by its sentence and its first evidence, and any other note where it matches."""
    quotes, others = [], []
    for result in results:
        if not is_item(Properties(result.hit.frontmatter)):
            others.append(result)
            continue
        top = min(result.windows, key=lambda window: window.line)
        text = "\n\n".join(top.segment.text.split("\n\n")[:2])[: _BUDGET // _MOST_NOTES]
        quote = Quote.of(result.hit)
        quote = quote._replace(line=top.segment.line, end_line=top.segment.line + text.count("\n"))
        quotes.append(quote._replace(title=result.hit.kind.capitalize(), text=text))
    return [*quotes, *pack(others, _BUDGET - len(rendered(quotes)))]


def _is_this_session(hit: Hit, event: HookEvent) -> bool:
    has_its_id = hit.frontmatter.get("session_id") == event.session
    return has_its_id or hit.frontmatter.get("source_jsonl") == event.transcript


def _is_foreign(hit: Hit, event: HookEvent) -> bool:
    project = Project.named_in(hit.frontmatter)
    return bool(project.name and event.folder) and not project.is_same_as(project_of(event.folder))
