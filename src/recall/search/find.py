"""Runs a search with whatever model there is, and says what is missing."""

import unicodedata

from recall import limits
from recall.corpus import model_choice
from recall.corpus.context import Context
from recall.errors import ModelError, UsageError
from recall.models.runner import Runner
from recall.plumbing.printable import well_formed
from recall.records import Hit, Notice, Results
from recall.reporting import counted
from recall.search.options import Options
from recall.search.pipeline import Search
from recall.search.query.parse import Query
from recall.search.ranking.fusion import FULLTEXT
from recall.search.routes.vector import VectorRoute
from recall.store import vectors
from recall.store.index import ExtensionError


def checked(text: str) -> str:
    if len(text) > limits.QUERY_CHARS:
        raise UsageError(f"The query has {len(text):,} characters; the limit is {limits.QUERY_CHARS:,}. Shorten it.")
    if not text.strip():
        raise UsageError('The query is empty. Say what to look for, as in: recall search "why did we choose Postgres"')
    return unicodedata.normalize("NFC", well_formed(text)).strip() or "?"


def find(context: Context, text: str, options: Options, runner: Runner, record: bool) -> Results[Hit]:
    results = Search(context, text, options, runner, lambda query: _vector_route(context, runner, query)).run()
    results.pending = model_choice.pending_passages(context.index, context.config)
    is_explained = any(notice.code == "no_model" for notice in results.notices)
    if results.pending and options.mode != "keyword" and not is_explained:
        message = (
            f"{counted(results.pending, 'passage')} still to embed; keywords stand in. `recall ingest` finishes that."
        )
        results.notices.insert(0, Notice("pending", message))
    elif options.mode == "vector" and not is_explained and any(hit.ranks[FULLTEXT] for hit in results):
        results.notices.insert(0, Notice("no_model", "No model is in use, so keywords answered. Set `model: auto`."))
    if record:
        context.record_recalls([hit.path for hit in results if not hit.weak and hit.score > 0])
    return results


def _vector_route(context: Context, runner: Runner, query: Query) -> VectorRoute | None:
    model = model_choice.usable_model(context.config, context.index, context.totals.languages)
    if not model or not model.calibration or not vectors.any_stored(context.index):
        return None
    try:
        context.index.load_vector_extension()
        vector = runner.embed(model.name, [query.text], as_query=True)[0]
        if len(vector) != len(model.calibration.centre):
            raise ModelError("it is no longer the model that made the index; run `recall ingest --rebuild`")
    except (ModelError, ExtensionError) as error:
        if not any(notice.code == "no_model" for notice in context.notices):
            context.notices.append(model_choice.model_notice(model.name, error))
        return None
    return VectorRoute(context, query, vector, model.calibration)
