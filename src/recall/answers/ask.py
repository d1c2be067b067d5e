"""Answers a question with the person's language model if there is one, and else locally."""

from dataclasses import replace

from recall.answers import extract
from recall.answers.reading import Readers
from recall.errors import ModelError
from recall.index.workspace import HOOK, UNLIMITED, Access, Workspace
from recall.reporting import Notices
from recall.results import Answer, Filters
from recall.search.options import Options
from recall.search.pipeline import Found, search
from recall.system.processes import detach


def ask_locally(
    workspace: Workspace, question: str, filters: Filters, options: Options, access: Access
) -> tuple[list[Answer], Found]:
    """Have the local models look for the answer. Returns the hits and the search behind them."""
    found = search(workspace, question, filters, extract.widened(options), access)
    # A person waits for the models, however large they are. An agent's call would time out.
    models = workspace.models(UNLIMITED if options.waits_for_models else HOOK)
    hits = extract.answer(found, workspace.config, models)
    if models.lacks_a_download():
        _download_apart(Readers.for_search(found, workspace.config), found.notices)
    return hits[: options.top], found


def _download_apart(readers: Readers, notices: Notices) -> None:
    for kind, name in readers._asdict().items():
        if isinstance(name, str):
            detach(["fetch-model", kind, name])
    notices.add("downloading", "The models that read for an answer are now being downloaded.")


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
