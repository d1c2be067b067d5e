"""Crashes, overlaps, damage and files that are not ours."""

import json
import resource
import subprocess
import time
from contextlib import closing
from pathlib import Path

import apsw
import pytest
from conftest import RECALL, codes, names, note, problems

from recall import Progress, Recall, StoreError
from recall.store.database import Database, lock_path
from recall.store.schema import INDEX_FORMAT
from recall.system.files import file_lock


@pytest.fixture
def index(corpus):
    corpus.api.ingest(embed=False)
    return Path(corpus.api.status().index)


def execute(path, sql):
    connection = apsw.Connection(str(path))
    connection.execute(sql).fetchall()
    connection.close()


def files_under(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


DAMAGE = {
    "overwritten": lambda index: index.write_bytes(b"junk" * 900),
    "truncated": lambda index: index.write_bytes(index.read_bytes()[:20_000]),
    "scrambled": lambda index: index.write_bytes(index.read_bytes()[:16_384].ljust(index.stat().st_size, b"\x7f")),
    "table dropped": lambda index: execute(index, "DROP TABLE contents"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_set_aside(corpus, index, damage):
    DAMAGE[damage](index)
    damaged = index.read_bytes()
    assert problems(corpus.api)
    assert names(corpus.search("scarf", mode="keyword", read_only=True)) == ["knitting.md"]
    assert index.read_bytes() == damaged
    hits = corpus.keyword("scarf")
    assert (names(hits), codes(hits)) == (["knitting.md"], ["rebuilt"])
    assert index.with_name("index.db.damaged").exists()
    assert problems(corpus.api) == []


def test_doctor_finds_tables_that_disagree(corpus, index):
    execute(index, "INSERT INTO vectors (id, vector) VALUES (999, x'00'); UPDATE contents SET body = 'other words'")
    report = corpus.run("doctor", status=1).stdout
    assert "orphan vectors" in report
    assert "keyword index does not match" in report
    corpus.run("ingest", "--rebuild")
    corpus.run("doctor")


@pytest.mark.parametrize(
    "make", [lambda path: path.write_text("a thesis"), lambda path: execute(path, "CREATE TABLE t (x)")]
)
def test_a_strangers_file_is_left_untouched(corpus, home, make):
    (home / "other").mkdir()
    make(home / "other/mine.db")
    before = files_under(home / "other")
    recall = Recall(corpus.config, db=home / "other/mine.db")
    for attempt in (lambda: recall.ingest(rebuild=True), lambda: recall.search("scarf"), recall.status):
        with pytest.raises(StoreError, match="not a recall index"):
            attempt()
    assert files_under(home / "other") == before


def test_a_newer_index_is_refused_and_left_untouched(corpus, index):
    execute(index, f"PRAGMA user_version = {INDEX_FORMAT.version + 1}")
    before = files_under(index.parent)
    assert "newer" in corpus.run("ingest", "--rebuild", status=1).stderr
    assert "newer" in corpus.run("search", "scarf", status=1).stderr
    assert files_under(index.parent) == before


def test_migrations_run_in_order_or_not_at_all(index):
    version = INDEX_FORMAT.version
    steps = {version: "ALTER TABLE notes ADD COLUMN stars", version + 1: "UPDATE notes SET stars = 5"}
    future = INDEX_FORMAT._replace(version=version + 2, migrations=steps)
    with pytest.raises(StoreError):
        Database.open(index, future._replace(migrations=steps | {version + 1: "NOT SQL"}), may_write=True)
    before = index.read_bytes()
    assert Database.open(index, future, may_write=False).column("SELECT stars FROM notes") == [5] * 3
    assert index.read_bytes() == before
    database = Database.open(index, future, may_write=True)
    assert (database.column("SELECT stars FROM notes"), database.value("PRAGMA user_version")) == ([5] * 3, version + 2)
    database.close()


def test_search_answers_where_no_index_can_be_written(corpus, home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "file/data"))
    hits = corpus.search("heating system maintenance")
    assert (names(hits)[0], codes(hits)[0]) == ("boiler.md", "temporary_index")
    assert "Cannot write" in corpus.run("ingest", status=1).stderr


def test_a_full_disk_loses_nothing(corpus, index):
    corpus.write({f"{n}.md": f"Ferry {n} leaves. " * 50 for n in range(400)})

    def on_a_full_disk(*arguments):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

        return subprocess.run([RECALL, *arguments], preexec_fn=limit, capture_output=True, text=True, check=False)

    failed = on_a_full_disk("ingest", "--no-embed")
    assert (failed.returncode, "disk space" in failed.stderr) == (1, True)
    assert len(json.loads(on_a_full_disk("search", "ferry", "--mode", "keyword", "--json").stdout)) == 10
    assert problems(corpus.api) == []
    assert corpus.api.ingest(embed=False).added == 400


def test_read_only_changes_nothing(corpus, home):
    with pytest.raises(StoreError, match="recall ingest"):
        corpus.search("scarf", read_only=True)
    assert corpus.api.status().notes == 0
    assert names(corpus.search("SCAR", mode="literal")) == ["knitting.md"]
    assert not (home / "data").exists()
    corpus.api.ingest()
    corpus.write({"new.md": "scarf"})
    before = files_under(home / "data")
    assert "new.md" not in names(corpus.search("scarf", read_only=True))
    corpus.api.status()
    corpus.api.doctor()
    assert files_under(home / "data") == before


def test_search_waits_for_neither_a_writer_nor_the_embedder(corpus, index):
    corpus.write({"new.md": "walrus"})
    with file_lock(lock_path(index, "vectors")):
        assert names(corpus.search("walrus"))[0] == "new.md"
    corpus.write({"newer.md": "narwhal"})
    with file_lock(lock_path(index, "keywords")):
        hits = corpus.keyword("scarf")
    assert (names(hits), codes(hits)) == (["knitting.md"], ["busy"])


def test_overlapping_runs_on_a_new_index(corpus):
    corpus.write({f"{n}.md": f"Bus timetable {n}." for n in range(60)})
    processes = [corpus.start(*each, "--json") for each in [("ingest",), ("search", "bus", "--mode", "keyword")] * 3]
    outputs = [json.loads(process.communicate()[0]) for process in processes]
    assert [process.returncode for process in processes] == [0] * 6
    assert [len(hits) for hits in outputs[1::2]] == [10] * 3
    assert sum(report["embedded"] for report in outputs[::2]) == 63
    assert problems(corpus.api) == []


def test_a_killed_ingest_resumes(corpus):
    corpus.write({f"{n}.md": f"On day {n} the keeper wound the clock. " * 5 for n in range(500)})
    recall = corpus.api
    total = recall.ingest(embed=False).pending
    with corpus.start("ingest") as process:
        while process.poll() is None and recall.status().pending == total:
            time.sleep(0.1)
        process.kill()
    left = recall.status().pending
    assert 0 < left < total
    assert recall.ingest().embedded == left
    assert problems(recall) == []


@pytest.mark.parametrize("column", ["contents.text", "contents.body", "note_details.record", "vectors.vector"])
def test_doctor_notices_a_flipped_byte(corpus, index, column):
    corpus.api.ingest()
    with closing(apsw.Connection(str(index))) as database:
        table, name = column.split(".")
        ((value,),) = database.execute(f"SELECT CAST({name} AS BLOB) FROM {table} LIMIT 1")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    data = bytearray(index.read_bytes())
    data[data.index(value) + 4] ^= 1
    index.write_bytes(data)
    assert [finding.check for finding in problems(corpus.api)][:1] == ["index"]


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:150])])
def test_a_lost_record_of_recalls_is_reported_and_decay_starts_afresh(corpus, index, lose, monkeypatch):
    corpus.configure("decay: {note: 10}")
    lose(index.with_name("index.usage.db"))
    monkeypatch.setenv("RECALL_NOW", "2040-01-01")
    assert "recalls_lost" in codes(corpus.api.ingest())
    monkeypatch.setenv("RECALL_NOW", "2040-01-20")
    assert corpus.keyword("radiators")[0].decay_state == "dim"


def test_another_programs_file_in_the_records_place_is_left_alone(corpus, index):
    record = index.with_name("index.usage.db")
    record.unlink()
    execute(record, "CREATE TABLE recipes (name)")
    before = record.read_bytes()
    assert "recalls_unusable" in codes(corpus.api.ingest())
    assert corpus.keyword("radiators")
    assert record.read_bytes() == before


def test_a_moved_folder_takes_its_record_along(corpus, home, monkeypatch):
    corpus.write({"sessions/a.md": note("heron", ttl_days=10)})
    monkeypatch.setenv("RECALL_NOW", "2040-01-01")
    Recall(dir=corpus.notes).ingest(embed=False)
    corpus.notes.rename(home / "moved")
    monkeypatch.setenv("RECALL_NOW", "2040-01-20")
    assert Recall(dir=home / "moved").search("heron", mode="keyword")[0].decay_state == "dim"


def test_an_interrupted_rebuild_says_that_the_index_is_partial(corpus, index):
    class Interrupting(Progress):
        def task(self, *arguments):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Recall(corpus.config, progress=Interrupting()).ingest(rebuild=True)
    done = corpus.run("search", "radiators", "--read-only")
    assert "The index is incomplete" in done.stderr
    assert "There are no notes" not in done.stderr
