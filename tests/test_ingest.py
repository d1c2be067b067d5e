"""Keeping the index in step with the files."""

import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import codes, names, note, problems

from recall import Recall, limits
from recall.index import embed, read, write
from recall.index.read import read_bytes
from recall.store import vectors
from recall.system import parallel


def counts(report):
    return report.added, report.updated, report.removed, report.unchanged, report.embedded


def test_only_new_text_is_embedded(corpus):
    recall = corpus.api
    corpus.write({"log.md": "# Log\n\n## One\n\nThe tide was low.\n\n## Two\n\nThe tide was high."})
    assert counts(recall.ingest()) == (4, 0, 0, 0, 5)
    corpus.write({"log.md": "# Log\n\n## Zero\n\nFog.\n\n## One\n\nThe tide was low.\n\n## Two\n\nThe tide was high."})
    assert counts(recall.ingest()) == (0, 1, 0, 3, 1)
    (corpus.notes / "log.md").rename(corpus.notes / "home/tides.md")
    assert counts(recall.ingest()) == (1, 0, 1, 3, 0)
    (corpus.notes / "home/tides.md").unlink()
    assert counts(recall.ingest()) == (0, 0, 1, 3, 0)
    assert problems(recall) == []
    assert counts(recall.ingest(rebuild=True)) == (3, 0, 0, 0, 3)


def test_an_unchanged_file_is_not_read(corpus, monkeypatch):
    time.sleep(0.05)  # a file written within the last clock tick is read again, in case it was written twice
    corpus.api.ingest(embed=False)
    opened = []
    monkeypatch.setattr(read, "read_bytes", lambda path, real=read_bytes: opened.append(path) or real(path))
    corpus.write({"new.md": "fresh"})
    corpus.api.ingest(embed=False)
    assert opened == [corpus.path("new.md")]


def test_an_edit_that_keeps_size_and_mtime_is_seen(corpus):
    corpus.write({"a.md": "meet in Lyon"})
    corpus.api.ingest(embed=False)
    before = os.stat(corpus.path("a.md"))
    corpus.write({"a.md": "meet in Bern"})
    os.utime(corpus.path("a.md"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert names(corpus.keyword("Bern")) == ["a.md"]


def test_a_touch_redates_an_undated_note(corpus):
    corpus.api.ingest(embed=False)
    os.utime(corpus.path("home/knitting.md"), (1e9, 1e9))
    assert corpus.keyword("scarf")[0].date.startswith("2001-09")


def test_newest_notes_are_embedded_first(corpus, monkeypatch):
    corpus.write({f"{year}-01-01.md": f"Entry of {year}" for year in (1990, 2090, 1995)})
    saved = []
    monkeypatch.setattr(embed, "BATCH", 1)
    monkeypatch.setattr(
        vectors, "save", lambda *given, real=vectors.save: saved.append(given[1][0].text) or real(*given)
    )
    corpus.api.ingest()
    assert [saved[0], *saved[-2:]] == ["Entry of 2090", "Entry of 1995", "Entry of 1990"]


def test_search_leaves_a_large_backlog_and_ranks_it_fairly(corpus):
    corpus.api.ingest()
    corpus.write({f"{n}.md": f"Filler number {n}. " * 45 for n in range(400)})
    corpus.write({"new.md": "The radiators and the pressure gauge were replaced by the plumber."})
    hits = corpus.search("plumber replaced the radiators")
    assert (names(hits)[0], hits[0].weak, hits.pending) == ("new.md", False, 401)
    assert "pending" in codes(hits)


@pytest.mark.parametrize("comes_back_empty", [False, True])
def test_a_lost_source_keeps_its_notes_until_pruned(corpus, comes_back_empty):
    recall = corpus.api
    recall.ingest(embed=False)
    shutil.rmtree(corpus.notes)
    if comes_back_empty:
        corpus.notes.mkdir()
    for report in (recall.ingest(embed=False), recall.ingest(embed=False, rebuild=True)):
        assert report.failed
        assert "--prune" in report.notices[0].message
    hits = corpus.keyword("scarf")
    assert (names(hits), hits.missing_sources) == (["knitting.md"], [str(corpus.notes)])
    assert recall.ingest(prune=True).removed == 3
    assert not recall.ingest().failed


def test_a_source_taken_out_of_the_config_or_excluded_is_dropped(corpus, home):
    (home / "more").mkdir()
    (home / "more/a.md").write_text("walrus")
    corpus.config.write_text("sources: [notes, more]\nmodel: none")
    corpus.api.ingest()
    corpus.configure("exclude: [home/]", model="none")
    report = corpus.api.ingest()
    assert (report.removed, report.failed) == (4, False)


def test_odd_files_warn_once_and_stop_nothing(corpus, home):
    corpus.write({"blob.md": bytes(range(256)) * 9, os.fsdecode(b"caf\xe9.md"): "latte", "[🌵].md": "cactus"})
    os.mkfifo(corpus.notes / "pipe.md")
    for name, target in (("loop", "."), ("dead.md", "gone"), ("twin.md", "home/boiler.md"), ("knot.md", "knot.md")):
        (corpus.notes / name).symlink_to(target)
    with open(corpus.notes / "huge.md", "wb") as huge:
        huge.truncate(limits.FILE_BYTES + 1)
    recall = corpus.api
    assert sorted(names(recall.ingest(embed=False).warnings)) == ["blob.md", "dead.md", "huge.md", "knot.md", "pipe.md"]
    corpus.write({"new.md": "later"})
    assert recall.ingest(embed=False).warnings == []
    assert names(corpus.keyword("radiators")) == ["boiler.md"]
    assert [recall.show(hit.citation).text for hit in corpus.keyword("latte cactus")] in (
        ["latte", "cactus"],
        ["cactus", "latte"],
    )


def test_an_unreadable_file_or_folder_is_not_a_deleted_one(corpus, monkeypatch):
    corpus.write({"top.md": "walrus"})
    corpus.api.ingest(embed=False)
    corpus.write({"top.md": "changed"})

    def refusing(real):  # permissions mean nothing to root, which tests may run as
        def call(path, *rest):
            if str(path).endswith(("notes/home/", "top.md")):
                raise PermissionError(13, "Permission denied")
            return real(path, *rest)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refusing(os.open))
        report = corpus.api.ingest(embed=False)
        assert (report.removed, sorted(names(report.warnings))) == (0, ["home", "top.md"])
        assert len(corpus.keyword("scarf walrus")) == 2
    assert names(corpus.keyword("changed")) == ["top.md"]


def test_a_linked_folder_that_is_unmounted_keeps_its_notes(corpus, home):
    (home / "disk").mkdir()
    (home / "disk/a.md").write_text("walrus")
    (corpus.notes / "team.2026").symlink_to(home / "disk")
    corpus.api.ingest(embed=False)
    (home / "disk").rename(home / "away")
    assert names(corpus.keyword("walrus")) == ["a.md"]


def test_a_file_that_vanishes_after_being_listed(corpus, monkeypatch):
    def vanishing(path, real=read_bytes):
        if path.endswith("boiler.md"):
            os.unlink(path)
        return real(path)

    monkeypatch.setattr(read, "read_bytes", vanishing)
    assert corpus.api.ingest(embed=False).added == 2


@pytest.mark.parametrize("step", ["to_text", "parse_note", "prepare"])
def test_a_file_that_trips_a_reader_costs_no_other_its_place(corpus, monkeypatch, step):
    real = getattr(read, step)

    def tripping(subject, *rest):
        if "day4.md" in repr(subject):
            raise KeyError
        return real(subject, *rest)

    monkeypatch.setattr(read, step, tripping)
    monkeypatch.setattr(write, "_CHUNK", write._CHUNK._replace(notes=3))
    monkeypatch.setattr(write, "_BATCH", write._BATCH._replace(notes=5))
    corpus.write({f"day{n}.md": f"Walrus number{n}." for n in range(9)})
    report = corpus.api.ingest(embed=False)
    assert names(report.warnings) == ["day4.md"]
    assert "could not be parsed (KeyError)" in report.warnings[0].message
    found = {hit.slug: hit.snippet for hit in corpus.keyword("walrus")}
    assert found == {f"day{n}": f"Walrus number{n}." for n in range(9) if n != 4}


def test_the_index_levels_off_after_many_edits(corpus):
    recall = corpus.api
    sizes = []
    for turn in range(60):
        corpus.write({f"{n}.md": f"Revision {turn} word{turn}x{n} of the plan." for n in range(8)})
        recall.ingest()
        sizes.append(recall.status().index_bytes)
    assert sizes[-1] <= sizes[19] * 1.1
    assert problems(recall) == []


def test_credentials_reach_neither_the_index_nor_the_output(corpus, home):
    secret = "ghp_" + "Zq7x" * 9
    corpus.write({"a.md": note(f"Rotated the token to {secret} today.", owner=secret)})
    corpus.configure("redact: false")
    assert secret in corpus.keyword("rotated")[0].snippet
    corpus.configure()
    shown = [corpus.keyword("rotated"), corpus.search("rotated", mode="literal"), corpus.api.show("a")]
    assert "Zq7x" not in repr(shown)
    stored = [file for file in (home / "data").rglob("*") if file.is_file()]
    assert not any(b"zq7x" in file.read_bytes().lower() for file in stored)
    assert {file.stat().st_mode & 0o77 for file in stored} == {0}


def test_watch_sees_a_rename_on_save_and_a_burst(corpus):
    stop = threading.Event()
    reports = Recall(corpus.config).watch(stop=stop)
    with ThreadPoolExecutor(1) as pool:
        try:
            assert next(reports).added == 3
            waiting = pool.submit(next, reports)
            corpus.write({".boiler.swp": "The boiler was serviced by Okafor."})
            os.replace(corpus.notes / ".boiler.swp", corpus.notes / "home/boiler.md")
            assert waiting.result(30).updated == 1
            corpus.write({f"new/{n}.md": f"burst {n}" for n in range(20)})
            assert pool.submit(next, reports).result(30).added == 20
        finally:
            stop.set()
    assert names(corpus.search("Okafor", mode="keyword", read_only=True)) == ["boiler.md"]


def test_work_that_a_dead_worker_owed_is_made_up():
    script = f"""
import os
from recall.system.parallel import mapped
parent, jobs = os.getpid(), range({parallel.WORTH_FORKING} * 3)
with mapped(lambda job: os._exit(1) if job == 5 and os.getpid() != parent else job * 2, jobs) as results:
    assert list(results) == [job * 2 for job in jobs]
"""
    # In a process of its own, since one with other threads does not fork.
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_long_lived_program_follows_edits_to_its_config(corpus):
    server = corpus.api
    server.ingest(embed=False)
    corpus.write({"../more/a.md": "A heron."})
    corpus.config.write_text("sources: [notes, more]")
    assert corpus.api.ingest(embed=False).added == 1
    assert names(server.search("heron", mode="keyword")) == ["a.md"]
    corpus.config.write_text("sources: [")
    hits = server.search("heron", mode="keyword")
    assert (names(hits), codes(hits)) == (["a.md"], ["config"])
