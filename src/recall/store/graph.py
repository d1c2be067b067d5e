"""Reads the names that notes answer to and the names that they use."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from recall.parsing.records import SUCCESSIONS
from recall.store.database import AMONG, Row, id_list
from recall.store.index import Index

_SUCCESSION = f"how IN {SUCCESSIONS}"


class NameUse(NamedTuple):
    """A note's use of a name, or a name of the note's own."""

    key: str
    note_id: int
    how: str
    name: str


def names_with(index: Index, keys: Iterable[str]) -> list[NameUse]:
    return _name_uses(index, f"names WHERE key {AMONG}", keys)


def names_of(index: Index, note_ids: Iterable[int]) -> list[NameUse]:
    return _name_uses(index, f"names WHERE note_id {AMONG} AND how != 'number'", note_ids)


def mentions_with(index: Index, keys: Iterable[str]) -> list[NameUse]:
    return _name_uses(index, f"mentions WHERE key {AMONG} AND NOT {_SUCCESSION}", keys)


def mentions_in(index: Index, note_ids: Iterable[int]) -> list[NameUse]:
    return _name_uses(index, f"mentions WHERE note_id {AMONG} AND NOT {_SUCCESSION}", note_ids)


def known_keys(index: Index, keys: Iterable[str], recurring: int) -> list[str]:
    """Those of the keys that name an entity.

    A name seen only in running text must recur in so many notes.
    """
    sql = f"""SELECT value FROM json_each(?1) j
              WHERE EXISTS (SELECT 1 FROM names WHERE key = j.value AND how = 'alias')
                 OR EXISTS (SELECT 1 FROM mentions WHERE key = j.value AND how != 'name' AND NOT {_SUCCESSION})
                 OR EXISTS (SELECT 1 FROM mentions WHERE key = j.value LIMIT 1 OFFSET ?2 - 1)"""
    return index.column(sql, (id_list(keys), recurring))


def top_entity_keys(index: Index, recurring: int, count: int) -> list[str]:
    """Entities by the notes that were seen to use them. Plain mentions may add to those."""
    sql = f"""SELECT key FROM (
                  SELECT key, note_id, how FROM mentions WHERE NOT {_SUCCESSION}
                  UNION ALL SELECT key, note_id, how FROM names WHERE how = 'alias'
              ) GROUP BY key HAVING max(how != 'name') OR count(DISTINCT note_id) >= ?
              ORDER BY count(DISTINCT note_id) DESC, max(how != 'name') DESC, key LIMIT ?"""
    return index.column(sql, (recurring, count))


def keys_beginning(index: Index, start: str, recurring: int, count: int) -> list[str]:
    """Entities with a word that begins so, or in unspaced text with that anywhere."""
    sql = f"""SELECT key FROM (
                  SELECT key, note_id, how FROM mentions WHERE NOT {_SUCCESSION}
                  UNION ALL SELECT key, note_id, how FROM names WHERE how IN ('alias', 'page')
              ) WHERE instr(' ' || key, ?1) GROUP BY key HAVING max(how != 'name') OR count(DISTINCT note_id) >= ?
              ORDER BY instr(' ' || key, ?1) > 1, count(DISTINCT note_id) DESC, key LIMIT ?"""
    return index.column(sql, (f" {start}" if start.isascii() else start, recurring, count))


def successions(index: Index) -> list[NameUse]:
    sql = f"SELECT key, note_id, how, name FROM mentions INDEXED BY successions WHERE {_SUCCESSION}"
    return [NameUse(*row) for row in index.run(sql)]


def dangling_successions(index: Index, limit: int) -> list[Row]:
    """(path, how, name as written) where none of a note's names for its predecessor or successor
    leads anywhere.
    """
    sql = f"""SELECT path, how, min(name) FROM mentions m JOIN notes n ON n.id = m.note_id WHERE {_SUCCESSION}
              GROUP BY 1, 2 HAVING NOT max(EXISTS (SELECT 1 FROM names WHERE key = m.key)) LIMIT ?"""
    return [(os.fsdecode(path), how, name) for path, how, name in index.run(sql, (limit,))]


def retired_notes(index: Index) -> list[int]:
    return index.column("SELECT id FROM notes WHERE status IN ('superseded', 'deprecated')")


def decay_settings(index: Index, kinds: Iterable[str], only_if_marked: bool) -> list[Row]:
    """(note, path, digest, kind, ttl_days, decay_state) for the notes of those kinds."""
    marked = "SELECT note_id FROM facets WHERE key IN ('=scope_hash', '=ttl_days', '=decay_state')"
    own = "(SELECT value FROM facets INDEXED BY facets_by_note WHERE note_id = k.note_id AND key = '={}')"
    sql = f"""SELECT k.note_id, n.path, f.digest, k.value, {own.format("ttl_days")}, {own.format("decay_state")}
              FROM facets k CROSS JOIN notes n ON n.id = k.note_id CROSS JOIN files f ON f.path = n.path
              WHERE k.key = 'kind' AND k.value {AMONG} {f"AND k.note_id IN ({marked})" if only_if_marked else ""}"""
    return [(row[0], os.fsdecode(row[1]), *row[2:]) for row in index.run(sql, (id_list(kinds),))]


def _name_uses(index: Index, clause: str, values: Iterable[object]) -> list[NameUse]:
    return [
        NameUse(*row)
        for row in index.run(f"SELECT key, note_id, how, name FROM {clause}", (id_list(values),))
    ]
