"""Answers a question with the person's language model if there is one, and else locally."""

from dataclasses import replace

from recall.answers import extract
from recall.errors import ModelError
from recall.index.workspace import UNLIMITED, Access, Workspace
from recall.results import Answer, Filters
from recall.search.options import Options
from recall.search.pipeline import Found, search


def ask_locally(
    workspace: Workspace, question: str, filters: Filters, options: Options, access: Access
) -> tuple[list[Answer], Found]:
    """Have the local reader look for the answer. Returns the hits and the search behind them."""
    found = search(workspace, question, filters, extract.widened(options), access)
    models = workspace.models(UNLIMITED)  # it waits for them, however large they are
    return extract.answer(question, found, workspace.config, models)[: options.top], found


def ask(
    workspace: Workspace, question: str, filters: Filters, options: Options, access: Access
) -> tuple[list[Answer], Found]:
    """Answer with the language model. If there is none or it fails, answer locally."""
    setting = workspace.config.llm
    if not setting:
        return ask_locally(workspace, question, filters, options, access)
    from recall.answers.compose import Composer

    composer = Composer(workspace, setting, question)
    try:
        hits, found = composer.answer(filters, options, access)
    except ModelError as error:
        hits, found = ask_locally(workspace, question, filters, options, access)
        found.notices.extend(composer.notices)
        found.notices.add("llm_failed", f"Answered without the language model: {error}.")
    if options.explain and hits:
        hits[0] = replace(
            hits[0], explain=(hits[0].explain or {}) | {"llm": composer.explanation()}
        )
    return hits, found
