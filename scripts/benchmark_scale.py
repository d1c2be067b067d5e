"""Keyword ingest at ten times a corpus, and searches of a million passages.

    .venv/bin/python scripts/benchmark_scale.py NOTES_FOLDER [--work FOLDER]

The million repeat the corpus's passages, ten to a note, so that every word is as common as it is there. Their
vectors are synthetic: each is its passage's real vector, mixed with another passage's and with noise.
"""

import argparse
import json
import shutil
from pathlib import Path
from statistics import fmean, median

import numpy as np
from timing import QUESTIONS, RECALL, isolate, run

from recall.index.model_choice import stored_model
from recall.models.registry import Models
from recall.store import selection, vectors
from recall.store.index import Index
from recall.store.schema import INDEX_FORMAT

PASSAGES = 1_000_000
LONG_QUESTION = (
    "what is the command that I can use to list all of the files in a directory and show more information about "
    "each file, such as the name and the path of a specific user, and then print the output to a new file"
)
FILTERS = {
    "no filter": [],
    "90% of the notes (`--tag`)": ["--tag", "most"],
    "half of the notes (`--since`)": ["--since", "2015-01-01"],
    "1% of the notes (`--tag`)": ["--tag", "few"],
}
GROW = """
CREATE TEMP TABLE real AS
    SELECT row_number() OVER () - 1 AS n, p.length, c.* FROM passages p JOIN contents c USING (id);
CREATE UNIQUE INDEX temp.by_n ON real (n);
CREATE TEMP TABLE more AS
    WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < {count})
    SELECT {first} + n AS id, {first} + n / 10 AS note, (2005 + n / 10 % 20) * 10000000000 + 101000000 AS moment,
           n % (SELECT count(*) FROM real) AS n FROM counter;
INSERT INTO passages SELECT m.id, note, m.id, moment, length, length * 10, NULL
    FROM more m CROSS JOIN real USING (n);
INSERT INTO contents
    SELECT m.id, line, section, date, time, date_source, is_properties, language, text, head, body, NULL, role
    FROM more m CROSS JOIN real USING (n);
INSERT INTO texts SELECT id, CAST(id AS BLOB), 0 FROM more;
INSERT INTO notes
    SELECT note, CAST('/synthetic/' || note || '.md' AS BLOB), count(*), moment, moment, 'active', 'note', NULL
    FROM more GROUP BY note;
INSERT INTO files SELECT path, id, x'', '', CAST(id AS BLOB), '' FROM notes WHERE id >= {first};
INSERT INTO note_details SELECT id, (SELECT record FROM note_details LIMIT 1), '' FROM notes WHERE id >= {first};
INSERT INTO facets SELECT 'tag', 'most', id FROM notes WHERE id % 10;
INSERT INTO facets SELECT 'tag', 'few', id FROM notes WHERE id % 100 = 7;
INSERT INTO fulltext (rowid, head, body) SELECT id, head, body FROM contents WHERE id >= {first};
DELETE FROM totals;
INSERT INTO totals SELECT 'english', count(*), sum(length) FROM passages
"""


def tenfold(source: Path, work: Path) -> None:
    for copy in range(10):
        shutil.copytree(source, work / f"tenfold/{copy}", dirs_exist_ok=True)
    results = []
    for folder in (work / "tenfold/0", work / "tenfold"):
        results.append(run([RECALL, "ingest", "--no-embed", "--dir", folder, "--db", work / f"{folder.name}.db"]))
        (work / f"{folder.name}.db").unlink()
    (once, _), (ten_times, peak) = results
    print(
        f"Keyword ingest: {once:.1f} s; of ten copies: {ten_times:.1f} s ({ten_times / once:.1f} times), {peak:.0f} MB"
    )


def grow(index: Index) -> None:
    rows = index.column("SELECT vector FROM passages p JOIN vectors v ON v.id = p.text_id ORDER BY p.id")
    real = np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1).astype(np.float32)
    real /= np.linalg.norm(real, axis=1, keepdims=True)
    first, count = index.value("SELECT max(id) + 1 FROM passages"), PASSAGES - len(rows)
    centre, dice = np.array(stored_model(index).calibration.centre), np.random.default_rng(1)
    with index.writing():
        index.run(GROW.format(first=first, count=count))
        for start in range(0, count, len(real)):
            mixed = real + 0.6 * dice.permutation(real) + dice.normal(0, 0.5 / np.sqrt(real.shape[1]), real.shape)
            mixed = (mixed / np.linalg.norm(mixed, axis=1, keepdims=True))[: count - start]
            as_bytes = np.rint(mixed * 127 / abs(mixed).max(axis=1, keepdims=True)).astype(np.int8)
            for table, matrix in (("vectors (id, vector)", as_bytes), ("signs", np.packbits(mixed > centre, axis=1))):
                index.run_many(f"INSERT INTO {table} VALUES (?, ?)", enumerate(map(bytes, matrix), first + start))


def share_of_exact_top_ten(index: Index, questions: list[str]) -> float:
    centre, everything = stored_model(index).calibration.centre, selection.everything(index.totals())
    index.map_into_memory()
    shares = []
    for vector in Models().embed("english", questions, as_query=True):
        quick, exact = (
            {each.note_id for each in vectors.nearest(index, vector, centre, chosen, 100, True)[:10]}
            for chosen in (everything, everything._replace(passages=0))
        )
        shares.append(len(quick & exact) / 10)
    return fmean(shares)


def million(notes: Path, work: Path) -> None:
    path = work / "million.db"
    corpus = ["--dir", notes, "--db", path]
    if not path.exists():
        run([RECALL, "ingest", *corpus])
    index = Index.open(path, INDEX_FORMAT, may_write=True)
    if index.totals().passages < PASSAGES:
        grow(index)
    titles = [
        json.loads(record)[1] for record in index.column("SELECT record FROM note_details WHERE id % 300 = 1 LIMIT 23")
    ]
    share = share_of_exact_top_ten(index, [*QUESTIONS, *(f"how do I use {title}" for title in titles)])
    index.close()
    print(f"A million passages, {path.stat().st_size / 1e9:.1f} GB: sign bits hold {share:.1%} of the exact top 10\n")
    print("| hybrid search, `--no-refresh` | median seconds | slowest |\n|---|--:|--:|")
    cases = [(name, QUESTIONS, options) for name, options in FILTERS.items()]
    for name, questions, options in [*cases, ("no filter, 45 common words", [LONG_QUESTION] * 3, [])]:
        commands = [[RECALL, "search", text, "--no-refresh", *corpus, *options] for text in questions]
        times = [run(command)[0] for command in commands * 2][len(commands) :]  # the first round warms the caches
        print(f"| {name} | {median(times):.2f} | {max(times):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/scale"), help="needs about 4 GB")
    given = parser.parse_args()
    isolate(work := given.work.resolve())
    tenfold(given.notes, work)
    million(given.notes, work)


if __name__ == "__main__":
    main()
