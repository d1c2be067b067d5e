"""Finds the notes to add to a prompt."""

from recall.agents.events import HookEvent
from recall.answers.context import pack
from recall.answers.quotes import rendered
from recall.hooks import relevance
from recall.hooks.state import ShownLines
from recall.index.workspace import HOOK, Access, Workspace
from recall.results import NO_FILTERS, Context, Hit
from recall.search.options import Options, checked_query, without_syntax
from recall.search.pipeline import search
from recall.sources.projects import Project, project_of

_BUDGET = 2400  # characters
_LONGEST_QUERY = 600


def notes_for(workspace: Workspace, event: HookEvent, shown: ShownLines) -> Context:
    """Quote what bears on the prompt, and is new to the session."""
    context = Context("", [], weak=True)
    for query in _queries(event.prompt):
        context = _notes_about(query, workspace, event, shown)
        if context.passages:
            break
    return context


def _queries(prompt: str) -> list[str]:
    """List what to search for. Beside pasted text, the request is the first or the last line."""
    if prompt.startswith("/"):  # a command's name is no subject
        prompt = prompt.partition(" ")[2]
    lines = prompt.strip().split("\n")
    texts = [prompt] if len(prompt) <= _LONGEST_QUERY else []
    texts += [lines[-1], lines[0]]
    queries = dict.fromkeys(without_syntax(text[:_LONGEST_QUERY]) for text in texts)
    return [query for query in queries if relevance.subjects(query)]


def _notes_about(query: str, workspace: Workspace, event: HookEvent, shown: ShownLines) -> Context:
    found = search(
        workspace,
        checked_query(query),
        NO_FILTERS,
        Options(top=5, drops_copies=True),
        Access(budget=HOOK),
    )
    subjects = relevance.subjects(query)
    relevant = [
        result
        for result in found.results
        if relevance.bears_on(result.hit, subjects) and not _is_this_session(result.hit, event)
    ]
    quotes = shown.new_among(pack(relevant, _BUDGET))
    workspace.record_recalls(found.digests(quote.path for quote in quotes))
    foreign = {result.hit.path for result in relevant if _is_foreign(result.hit, event)}
    return Context(rendered(quotes, foreign), quotes, not quotes, list(found.notices))


def _is_this_session(hit: Hit, event: HookEvent) -> bool:
    has_its_id = hit.frontmatter.get("session_id") == event.session
    return has_its_id or hit.frontmatter.get("source_jsonl") == event.transcript


def _is_foreign(hit: Hit, event: HookEvent) -> bool:
    project = Project.named_in(hit.frontmatter)
    return bool(project.name and event.folder) and not project.is_same_as(project_of(event.folder))
