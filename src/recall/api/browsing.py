"""Reading notes, and going from one to another."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from recall import limits
from recall.api.opened import NO_FILTERS, Opened, checked_top
from recall.errors import UsageError
from recall.reporting import Notices
from recall.results import Excerpt, Filters, Hit, Results
from recall.store.index import Index
from recall.store.usage import UsageStore
from recall.text.dates import today

if TYPE_CHECKING:
    from recall.notes.graph import Entity, Graph
    from recall.notes.lists import Tag
    from recall.notes.show import Document
    from recall.notes.visibility import Visibility
    from recall.store.selection import Selection


class Browsing(Opened):
    def recent(
        self,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 10,
        days: int | None = None,
        each_entry: bool = False,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """Notes, newest first by their own date and time. With `each_entry`, a running log is listed at each."""
        from dataclasses import replace

        from recall.notes.lists import recent, recent_entries

        if days is not None:
            if days < 0 or filters.since:
                raise UsageError("--days takes a number of 0 or more, and stands in place of --since.")
            filters = replace(filters, since=f"{days}d")
        return self._list(
            partial(recent_entries if each_entry else recent, top=checked_top(top)), filters, refresh, read_only
        )

    def show(self, ref: str, *, refresh: bool | None = None, read_only: bool = False) -> Document:
        """A note or part of one. `ref` is a path, a slug, `path:line` (that section) or `path:from-to`."""
        from recall.notes.show import show

        def question(index: Index, notices: Notices) -> Document:
            document = show(index, self._config, ref, notices)
            if not read_only:
                self._record_recalls(index, [document.path])
            return document

        return self._workspace.read(question, "keywords", refresh, read_only)

    def related(
        self,
        ref: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 10,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Hit]:
        """The notes nearest to that one, by meaning and by links."""
        from recall.search.related import related

        def question(index: Index, notices: Notices) -> Results[Hit]:
            selection, visibility = self._selected(index, filters, notices)
            return notices.results(related(index, self._config, ref, selection, visibility, checked_top(top)))

        return self._workspace.read(question, "vectors", refresh, read_only)

    def tags(
        self, filters: Filters = NO_FILTERS, *, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Tag]:
        """Every tag, with the number of notes that have it, the commonest first."""
        from recall.notes.lists import tags

        def question(index: Index, notices: Notices) -> Results[Tag]:
            return notices.results(tags(index, *self._selected(index, filters, notices)))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def backlinks(
        self, ref: str, *, top: int = 100, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Excerpt]:
        """The notes that link to that one, each at the line that does."""
        from recall.notes.links import backlinks

        def question(index: Index, notices: Notices) -> Results[Excerpt]:
            return notices.results(backlinks(index, self._config, ref, checked_top(top)))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def follow(self, link: str, origin: str) -> tuple[str, int | None]:
        """The note that a link in the note `origin` leads to, and the line where it names a place."""
        from recall.notes.links import follow

        return self._workspace.read(lambda index, _: follow(index, self._config, link, origin), "keywords", None, False)

    def image(self, link: str, origin: str) -> Path:
        """The file of a picture that the note `origin` embeds."""
        from recall.notes.links import find_image

        return find_image(self._config, link, self.show(origin, read_only=True).path)

    def complete_name(self, typed: str, *, top: int = 10) -> list[str]:
        """The entities that have a word beginning like that, the commonest first."""
        from recall.notes.graph import completions

        return self._workspace.read(
            lambda index, _: completions(index, typed, checked_top(top)), "keywords", False, False
        )

    def entities(
        self, filters: Filters = NO_FILTERS, *, top: int = 100, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Entity]:
        """The people, places and things that the most notes are about."""
        from recall.notes.graph import top_entities

        def question(index: Index, notices: Notices) -> Results[Entity]:
            selection, _ = self._selected(index, filters, notices)
            return notices.results(top_entities(index, selection, checked_top(top)))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def memories_about(
        self,
        name: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 100,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """The notes that link to or mention a name: its own page first, then the newest."""
        from recall.notes.graph import memories_about

        listing = partial(memories_about, name=_checked_name(name), top=checked_top(top))
        return self._list(listing, filters, refresh, read_only)

    def evolution(
        self,
        name: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 100,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """The notes about a name and their supersession chains, oldest first."""
        from recall.notes.graph import evolution

        listing = partial(evolution, name=_checked_name(name), top=checked_top(top))
        return self._list(listing, filters, refresh, read_only)

    def subgraph(self, name: str, *, depth: int = 1, refresh: bool | None = None, read_only: bool = False) -> Graph:
        """The notes and entities around a name."""
        from dataclasses import replace

        from recall.notes.graph import subgraph

        if not 1 <= depth <= limits.GRAPH_DEPTH:
            raise UsageError(f"--depth must be between 1 and {limits.GRAPH_DEPTH}, not {depth}.")
        name = _checked_name(name)

        def question(index: Index, notices: Notices) -> Graph:
            return replace(subgraph(index, name, depth), notices=list(notices))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def _list(
        self, listing: Callable[..., list[Excerpt]], filters: Filters, refresh: bool | None, read_only: bool
    ) -> Results[Excerpt]:
        def question(index: Index, notices: Notices) -> Results[Excerpt]:
            selection, visibility = self._selected(index, filters, notices)
            return notices.results(listing(index, selection, visibility, notices=notices))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def _selected(self, index: Index, filters: Filters, notices: Notices) -> tuple[Selection, Visibility]:
        from recall.notes.filters import read_selection
        from recall.notes.visibility import read_visibility

        return read_selection(index, self._config, filters, notices), read_visibility(index, self._config, filters)

    def _record_recalls(self, index: Index, paths: Iterable[str]) -> None:
        from recall.notes import visibility

        visibility.record_recalls(index, UsageStore(self._config.index_path), paths, today())


def _checked_name(name: str) -> str:
    from recall.parsing.properties import linked_name
    from recall.system.escaping import encodable

    bare = linked_name(encodable(name).strip()).lstrip("#").strip()
    if not 0 < len(bare) <= limits.NAME_CHARS:
        raise UsageError(f"Give a name of 1 to {limits.NAME_CHARS} characters. `recall kg entities` lists some.")
    return bare
