"""Turns filters into one SQL condition, which every retriever applies before its cut-off."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

from recall.parsing.records import UNDATED
from recall.store.database import AMONG, id_list
from recall.store.index import Index, Totals, moment

_table_numbers = count()


class Criteria(NamedTuple):
    """Filters in the form that notes are matched against."""

    facets: list[list[tuple[str, str]]]  # a note needs one (key, value) of each list
    # A prefix of the absolute path, and perhaps a regex for it; any may match.
    paths: list[tuple[str, str | None]]
    since: str | None
    until: str | None
    unwanted_facets: Sequence[tuple[str, str]] = ()
    unwanted_paths: Sequence[tuple[str, str | None]] = ()

    @property
    def is_dated(self) -> bool:
        return bool(self.since or self.until)


class Selection(NamedTuple):
    condition: str  # on a passage `p`
    notes: int
    passages: int  # at most this many

    @property
    def is_everything(self) -> bool:
        return self.condition == "1"

    @property
    def test(self) -> str:
        """The condition for rows that are found another way.

        Without the plus, SQLite may loop over it instead.
        """
        return f"+({self.condition})"


EVERY_PASSAGE = Selection("1", 0, 0)  # for look-ups that need no counts


def everything(totals: Totals) -> Selection:
    return Selection("1", totals.notes, totals.passages)


def select(
    index: Index, criteria: Criteria, totals: Totals, without_notes: Iterable[int] = ()
) -> Selection:
    conditions: list[str] = []
    parameters: list[Any] = []
    subqueries = [_with_facets(options) for options in criteria.facets]
    for sql, values in [
        *subqueries,
        *([_with_paths(index, criteria.paths)] if criteria.paths else []),
    ]:
        conditions.append(f"id IN ({sql})")
        parameters += values
    unwanted = [_with_facets(list(criteria.unwanted_facets))] if criteria.unwanted_facets else []
    unwanted += (
        [_with_paths(index, list(criteria.unwanted_paths))] if criteria.unwanted_paths else []
    )
    for sql, values in unwanted:
        conditions.append(f"id NOT IN ({sql})")
        parameters += values
    if excluded := list(without_notes):
        conditions.append(f"id NOT {AMONG}")
        parameters.append(id_list(excluded))
    first = moment(criteria.since) if criteria.since else 0
    last = moment(criteria.until or "9999-12-31", "23:59:59")
    if criteria.is_dated:
        conditions.append(_note_overlaps(first, last))
    if not conditions:
        return everything(totals)
    table = _temporary_table(index)
    index.run(
        f"INSERT INTO {table} SELECT id, passages FROM notes WHERE {' AND '.join(conditions)}",
        parameters,
    )
    notes, passages = index.run(f"SELECT count(*), coalesce(sum(passages), 0) FROM {table}")[0]
    dated = f" AND {_passage_overlaps(first, last)}" if criteria.is_dated else ""
    return Selection(f"p.note_id IN {_ids(table)}{dated}", notes, passages)


def _note_overlaps(first: int, last: int) -> str:
    return f"(first_moment <= {last} AND (moment >= {first} OR last_moment >= {first}))"


def _passage_overlaps(first: int, last: int) -> str:
    return f"(p.moment <= {last} AND (p.moment >= {first} OR p.last_moment >= {first}))"


def undated_left_out(index: Index, criteria: Criteria, totals: Totals) -> int:
    """How many notes with no date of their own fail the date filter and nothing else."""
    undated = criteria._replace(facets=[*criteria.facets, [UNDATED]])
    at_any_time = undated._replace(since=None, until=None)
    return select(index, at_any_time, totals).notes - select(index, undated, totals).notes


def only_passages(index: Index, selection: Selection, passage_ids: list[int]) -> Selection:
    table = _temporary_table(index)
    index.run(f"INSERT INTO {table} SELECT value, 1 FROM json_each(?)", (id_list(passage_ids),))
    return selection._replace(condition=f"p.id IN {_ids(table)} AND {selection.condition}")


def at_moment(selection: Selection, when: int) -> Selection:
    return selection._replace(condition=f"p.moment = {when} AND {selection.condition}")


def within(index: Index, selection: Selection, ranges: list[tuple[int, int]]) -> Selection:
    """The selected passages whose moment lies in one of the ranges."""
    overlaps = " OR ".join(_note_overlaps(first, last) for first, last in ranges)
    inside = " OR ".join(_passage_overlaps(first, last) for first, last in ranges)
    passages = min(
        selection.passages, int(index.value(f"SELECT total(passages) FROM notes WHERE {overlaps}"))
    )
    condition = (
        f"p.note_id IN (SELECT id FROM notes WHERE {overlaps}) AND ({inside}) AND {selection.test}"
    )
    return selection._replace(condition=condition, passages=passages)


def selected_notes(index: Index, selection: Selection, among: Iterable[int]) -> set[int]:
    sql = f"SELECT note_id FROM passages p WHERE p.note_id {AMONG} AND {selection.test}"
    return set(index.column(sql, (id_list(among),)))


def release(index: Index) -> None:
    """Drop the tables behind earlier selections."""
    for table in index.column("SELECT name FROM sqlite_temp_schema WHERE type = 'table'"):
        index.run(f"DROP TABLE temp.{table}")


def notes_with_any(index: Index, key: str) -> list[int]:
    return index.column("SELECT note_id FROM facets WHERE key = ?", (key,))


def notes_with(index: Index, facets: list[tuple[str, str]]) -> set[int]:
    """Find the notes that have one of the facets."""
    return set(index.column(*_with_facets(facets)))


def tag_counts(
    index: Index, selection: Selection, without_notes: Iterable[int]
) -> list[tuple[str, int, int]]:
    """Each folded tag, the number of notes that have it, and one of those notes."""
    sql = f"""SELECT value, count(*), min(note_id) FROM facets f WHERE key = 'tag' AND note_id NOT {AMONG}
              AND EXISTS (SELECT 1 FROM passages p WHERE p.note_id = f.note_id AND {selection.test})
              GROUP BY 1 ORDER BY 2 DESC, 1"""
    return index.run(sql, (id_list(without_notes),))


def facet_values(index: Index, key: str, limit: int) -> list[str]:
    """The commonest first."""
    return index.column(
        "SELECT value FROM facets WHERE key = ? GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?",
        (key, limit),
    )


def property_keys(index: Index, limit: int) -> list[str]:
    sql = "SELECT substr(key, 2) FROM facets WHERE key GLOB '=*' GROUP BY key ORDER BY count(*) DESC, 1 LIMIT ?"
    return index.column(sql, (limit,))


def has_facet(index: Index, options: list[tuple[str, str]]) -> bool:
    sql, parameters = _with_facets(options)
    return bool(index.run(f"{sql} LIMIT 1", parameters))


def has_path(index: Index, rules: list[tuple[str, str | None]]) -> bool:
    sql, parameters = _with_paths(index, rules)
    return bool(index.run(f"{sql} LIMIT 1", parameters))


def _temporary_table(index: Index) -> str:
    name = f"temp.chosen_{next(_table_numbers)}"
    index.run(f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, passages INTEGER)")
    return name


def _ids(table: str) -> str:
    return f"(SELECT id FROM {table})"


def _with_facets(options: list[tuple[str, str]]) -> tuple[str, list[Any]]:
    selects = ["SELECT note_id FROM facets WHERE key = ? AND value = ?"] * len(options)
    parameters = [part for option in options for part in option]
    for key, value in options:
        if key == "tag":  # it matches the tags nested in it too; "0" is the character after "/"
            selects.append(
                "SELECT note_id FROM facets WHERE key = 'tag' AND value > ? AND value < ?"
            )
            parameters += [f"{value}/", f"{value}0"]
    return " UNION ALL ".join(selects), parameters


def _with_paths(index: Index, rules: list[tuple[str, str | None]]) -> tuple[str, list[Any]]:
    """Each rule is a prefix, which the primary key narrows to, and perhaps a regex that must match
    too.
    """
    index.define(
        "matches", lambda regex, path: re.match(os.fsdecode(regex), os.fsdecode(path)) is not None
    )
    one = "SELECT note_id FROM files WHERE path >= ? AND path < ? AND (? OR matches(?, path))"
    parameters: list[Any] = []
    for prefix, regex in rules:
        parameters += [
            os.fsencode(prefix),
            os.fsencode(prefix) + b"\xff\xff",
            not regex,
            os.fsencode(regex or ""),
        ]
    return " UNION ALL ".join([one] * len(rules)), parameters
