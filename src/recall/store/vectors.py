"""Stores vectors and finds the nearest, with sqlite-vec.

They live in ordinary tables rather than vec0 ones: the scan is as fast, any filter applies before
the cut, hits can be grouped by note, and deleted rows give their space back.
"""

import math
import zlib
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recall.store.database import id_list
from recall.store.index import Index
from recall.store.selection import Selection

EXACT_UP_TO = 50_000  # passages; above it, sign bits pick the vectors to compare
_SHORTLIST = 5000
# NULL for a zero vector.
_COSINE = "coalesce(1 - vec_distance_cosine(vec_int8(v.vector), vec_int8(?1)), -1)"


# The prefix of each set of tables.
MAIN, ENGLISH_ONLY = "", "english_"


class PendingText(NamedTuple):
    id: int
    digest: bytes
    title: str
    section: str
    text: str


class Neighbour(NamedTuple):
    passage_id: int
    note_id: int
    moment: int
    cosine: float
    mean_cosine: float  # over the passages of its note that were compared


def quantized(vector: Sequence[float]) -> bytes:
    """A byte a dimension.

    Each vector is scaled to fill the range, which leaves its cosines as they are.
    """
    scale = 127 / (max(map(abs, vector)) or 1)
    return array("b", [round(value * scale) for value in vector]).tobytes()


def signs(vector: Sequence[float], centre: Sequence[float]) -> bytes:
    """A bit a dimension.

    Some models put every text on one side of zero, so the sign is taken from their centre.
    """
    bits = "".join(
        ["1" if value > middle else "0" for value, middle in zip(vector, centre, strict=True)]
    )
    return int(bits, 2).to_bytes((len(bits) + 7) // 8, "big")


def pending_passages(index: Index) -> int:
    return int(
        index.value("SELECT count(*) FROM pending CROSS JOIN passages p ON p.text_id = pending.id")
    )


def workload(
    index: Index, *, every_text: bool = False, limit: int = -1, space: str = MAIN
) -> tuple[int, int]:
    """The number of texts to embed and their bytes, counting no further than `limit` texts."""
    chosen = (
        "texts" if every_text else f"{space}pending CROSS JOIN texts USING (id) WHERE moment > 0"
    )
    count, size = index.run(
        f"SELECT count(*), total(size) FROM (SELECT size FROM {chosen} LIMIT ?)", (limit,)
    )[0]
    return int(count), int(size)


def next_pending(index: Index, count: int, space: str) -> list[PendingText]:
    """Those of the newest notes first."""
    sql = f"""SELECT t.id, t.digest, d.record ->> 1, c.section, c.text
             FROM {space}pending pending CROSS JOIN texts t USING (id)
             CROSS JOIN passages p ON p.id = (SELECT id FROM passages WHERE text_id = t.id)
             CROSS JOIN contents c ON c.id = p.id CROSS JOIN note_details d ON d.id = p.note_id
             WHERE pending.moment > 0 ORDER BY pending.moment DESC LIMIT ?"""
    return [PendingText(*row) for row in index.run(sql, (count,))]


def save(
    index: Index,
    texts: Sequence[PendingText],
    vectors: Sequence[Sequence[float]],
    centre: Sequence[float],
    space: str,
) -> None:
    rows = [
        (text, quantized(vector), signs(vector, centre))
        for text, vector in zip(texts, vectors, strict=True)
    ]
    with index.writing():
        for text, vector, bits in rows:
            # The note may have been edited, and the id reused, while the model was at work.
            still_wanted = f"DELETE FROM {space}pending WHERE id = (SELECT id FROM texts WHERE digest = ?) RETURNING id"
            for text_id in index.column(still_wanted, (text.digest,)):
                index.run(
                    f"INSERT INTO {space}vectors VALUES (?, ?, ?)",
                    (text_id, vector, checksum(vector, bits)),
                )
                index.run(f"INSERT INTO {space}signs VALUES (?, ?)", (text_id, bits))


def defer(index: Index, text: PendingText) -> None:
    """It stays pending, with the sign of its moment turned."""
    with index.writing():
        index.run("UPDATE pending SET moment = -abs(moment) WHERE id = ?", (text.id,))


def deferred_count(index: Index) -> int:
    return int(index.value("SELECT count(*) FROM pending WHERE moment <= 0"))


def retry_deferred(index: Index) -> None:
    if deferred_count(index):
        with index.writing():
            index.run("UPDATE pending SET moment = max(-moment, 1) WHERE moment <= 0")


def checksum(vector: bytes, bits: bytes) -> int:
    return zlib.crc32(vector + bits)


def start_english(index: Index) -> None:
    index.run("""INSERT OR IGNORE INTO english_pending SELECT text_id, moment FROM passages JOIN contents USING (id)
                 WHERE language = 'english' AND text_id AND text_id NOT IN (SELECT id FROM english_vectors)""")


def discard_english(index: Index) -> None:
    index.run("DELETE FROM english_vectors; DELETE FROM english_signs; DELETE FROM english_pending")
    index.set_meta("english_model", None)


def without_english(selection: Selection) -> Selection:
    condition = f"{selection.condition} AND p.text_id NOT IN (SELECT id FROM english_vectors)"
    return selection._replace(condition=condition)


def discard_all(index: Index) -> None:
    discard_english(index)
    index.run("DELETE FROM vectors; DELETE FROM signs")
    sql = "SELECT id, coalesce((SELECT max(moment) FROM passages WHERE text_id = texts.id), 1) FROM texts"
    index.run(f"INSERT OR IGNORE INTO pending {sql}")


def any_stored(index: Index) -> bool:
    return bool(index.value("SELECT 1 FROM vectors LIMIT 1"))


def nearest(
    index: Index,
    vector: Sequence[float],
    centre: Sequence[float],
    selection: Selection,
    count: int,
    per_note: bool,
    space: str = MAIN,
) -> list[Neighbour]:
    """The nearest passages; with `per_note`, the nearest passage of each of the nearest notes."""
    index.load_vector_extension()
    if selection.passages <= EXACT_UP_TO:
        return _compare(index, vector, selection.condition, count, per_note, space)
    found: list[Neighbour] = []
    for _ in range(3):  # again if a few long notes filled the whole shortlist
        wanted = max(_SHORTLIST, count * 4)
        shortlist = _shortlist(index, signs(vector, centre), selection, wanted, space)
        among = f"p.text_id IN ({', '.join(map(str, shortlist))}) AND {selection.test}"
        found += _compare(index, vector, among, count - len(found), per_note, space)
        if len(found) >= min(count, 30) or len(shortlist) < wanted:
            break
        seen = ", ".join(str(neighbour.note_id) for neighbour in found)
        selection = selection._replace(
            condition=f"{selection.condition} AND p.note_id NOT IN ({seen})"
        )
    return sorted(found, key=lambda neighbour: -neighbour.cosine)


def _compare(
    index: Index, vector: Sequence[float], condition: str, count: int, per_note: bool, space: str
) -> list[Neighbour]:
    # The limit keeps SQLite from flattening this, which would work out each cosine twice.
    compared = f"""SELECT p.id, p.note_id, p.moment, {_COSINE} AS cosine
                   FROM passages p CROSS JOIN {space}vectors v ON v.id = p.text_id WHERE {condition} LIMIT -1"""
    cosines = "max(cosine), avg(cosine)" if per_note else "cosine, cosine"
    sql = f"""SELECT id, note_id, moment, {cosines} FROM ({compared})
              {"GROUP BY note_id" if per_note else ""} ORDER BY 4 DESC, moment DESC LIMIT ?2"""
    return [Neighbour(*row) for row in index.run(sql, (quantized(vector), count))]


def _shortlist(
    index: Index, bits: bytes, selection: Selection, count: int, space: str
) -> list[int]:
    chosen = f"{space}signs s"
    if not selection.is_everything:
        chosen = (
            f"passages p CROSS JOIN {space}signs s ON s.id = p.text_id WHERE {selection.condition}"
        )
    sql = f"SELECT s.id FROM {chosen} ORDER BY vec_distance_hamming(vec_bit(s.bits), vec_bit(?)) LIMIT ?"
    return index.column(sql, (bits, count))


def mean_vector(index: Index, note_id: int, limit: int = 200) -> list[float] | None:
    """Of a note's first passages."""
    sql = """SELECT v.vector FROM passages p CROSS JOIN vectors v ON v.id = p.text_id
             WHERE p.note_id = ? ORDER BY p.id LIMIT ?"""
    stored = [array("b", blob) for blob in index.column(sql, (note_id, limit))]
    lengths = [math.hypot(*vector) or 1 for vector in stored]
    units = [
        [value / length for value in vector] for vector, length in zip(stored, lengths, strict=True)
    ]
    return [sum(column) / len(units) for column in zip(*units, strict=True)] or None


def cosines(
    index: Index, vector: Sequence[float], passage_ids: Iterable[int], space: str = MAIN
) -> dict[int, float]:
    """For those of the passages that have a vector."""
    sql = f"""SELECT p.id, {_COSINE} FROM passages p CROSS JOIN {space}vectors v ON v.id = p.text_id
              WHERE p.id IN (SELECT value FROM json_each(?2))"""
    return dict(index.run(sql, (quantized(vector), id_list(passage_ids))))
