"""Putting a question to the notes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, get_args

from recall.api.opened import NO_FILTERS, Opened, checked_top
from recall.errors import UsageError
from recall.reporting import Notices
from recall.results import Answer, Filters, Hit, Mode, Results
from recall.search.options import Options, checked_budget, checked_query

if TYPE_CHECKING:
    from recall.results import Context
    from recall.search.pipeline import Found


class Questions(Opened):
    def search(
        self,
        query: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 10,
        mode: Mode = "hybrid",
        dedupe: bool = True,
        rerank: bool | None = None,
        low_score_threshold: float = 0.3,
        min_score: float = 0,
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
        explain: bool = False,
        regex: bool = False,
    ) -> Results[Hit]:
        """Ranked passages with citations. `rerank` and `refresh` default to the config; `record` counts recalls."""
        if mode not in get_args(Mode):
            raise UsageError(f"Unknown mode {mode!r}. Use one of: {', '.join(get_args(Mode))}.")
        config = self._workspace.current_config()
        rerank = config.rerank if rerank is None else rerank
        options = Options(mode, checked_top(top), dedupe, rerank, low_score_threshold, min_score, explain, regex)
        if regex and mode != "literal":
            raise UsageError("--regex works only with --mode literal. Add that.")
        text = checked_query(query)
        record = record and not read_only
        if mode == "literal":
            from recall.search.literal import search_literally

            return search_literally(config, text, filters, options, record, self._workspace.new_notices())
        self._workspace.look_ahead(refresh, read_only)
        from recall.search.searching import searching

        return searching(self._workspace, text, filters, options, record, refresh, read_only, _as_hits)

    def ask(
        self,
        question: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 3,
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
    ) -> Results[Answer]:
        """Hits that a reader model has read. Each says whether it answers, and in which words."""
        from recall.answers import extract
        from recall.search.searching import searching

        config = self._workspace.current_config()
        text = checked_query(question)
        options = Options(top=max(checked_top(top), extract.NOTES_CONSIDERED), passages_read=extract.PASSAGES_OF_A_NOTE)

        def read(found: list[Found], notices: Notices) -> tuple[Results[Answer], list[str]]:
            hits = extract.answer(text, found, config, self._workspace.reading_runner(), notices)[:top]
            return notices.results(hits), _recalled(hits)

        return searching(self._workspace, text, filters, options, record, refresh, read_only, read)

    def context(
        self,
        question: str | None = None,
        filters: Filters = NO_FILTERS,
        *,
        tokens: int = 1500,
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
    ) -> Context:
        """The passages that bear on a question, within a budget. With no question, a briefing for the project."""
        text = None if question is None else checked_query(question)
        budget = checked_budget(tokens)
        self._workspace.look_ahead(refresh, read_only)
        from recall.answers import context
        from recall.search.searching import searching

        if text is None:
            from recall.memory.operations import brief

            return brief(self._workspace, filters, budget, refresh, read_only)

        def pack(found: list[Found], notices: Notices) -> tuple[Context, list[str]]:
            packed = context.of_question(found, budget, notices)
            return packed, [] if packed.weak else [quote.path for quote in packed.passages]

        options = Options(top=context.notes_considered(budget))
        return searching(self._workspace, text, filters, options, record, refresh, read_only, pack)


def _as_hits(found: list[Found], notices: Notices) -> tuple[Results[Hit], list[str]]:
    hits = [each.hit for each in found]
    return notices.results(hits), _recalled(hits)


def _recalled(hits: Sequence[Hit]) -> list[str]:
    return [hit.path for hit in hits if not hit.weak and hit.score > 0]
