"""Dates as people write them, and the near misses that are none."""

import os
import shutil
import subprocess
from datetime import date

import pytest
from conftest import codes, names, note, parsed, said

from recall.text.periods import find_period


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("# A\n\nDate: 2025-03-04\n\nx", "text"),
        ("# A\n\n**Date:** 4 March 2025 | **Status:** Accepted", "text"),
        ("# A\n\n* Meeting date: March 4th, 2025", "text"),
        ("# A\n\n| | |\n|--|--|\n| **Date** | Mar 4, 2025 |", "text"),
        ("# A\n\n| Date | Owner |\n|--|--|\n| 2025-03-04 | Ana |\n\nx", "text"),
        ("# A\n\n_Tuesday, 4 March 2025_\n\nx", "text"),
        ("# A\n\n## Date\n\n2025-03-04\n\n## Context\n\nx", "text"),
        ("# Acta\n\nFecha: 4 de marzo de 2025", "text"),
        ("# 会议\n\n日期：2025年3月4日", "text"),
        ("# Standup 2025-03-04\n\nx", "text"),
        ("# A\n\n## 2025-03-04\n\nx", "text"),
        ("# A\n\nLast updated: 2025-03-04", "text"),
        (note("Date: 2025-03-04", updated="2026-01-01"), "text"),
        (note("Date: 2020-01-01", creation_date="2025-03-04"), "frontmatter"),
        (note("x", published="true", pubDate="Mar 04 2025"), "frontmatter"),
        (note("x", lastmod="2025-03-04T10:00:00+02:00"), "frontmatter"),
        (note("x", metadata="\n  created: 2025-03-04"), "frontmatter"),
    ],
)
def test_a_stated_date(text, source):
    found = parsed(text)
    assert (found.note.date, found.note.date_source, found.warnings) == ("2025-03-04", source, [])


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\nDue date: 2025-03-04",
        "# A\n\nThe lease ran out on 2025-03-04.",
        "# A\n\n## Due 4 March 2025\n\nx",
        "# Finish by 4 March 2025\n\nx",
        "# Why the 4 March 2025 outage happened\n\nx",
        "# A\n\n```\nDate: 2025-03-04\n```",
        "# A\n\n| Date | Sum |\n|--|--|\n| 2025-03-04 | 3 |\n| 2025-03-05 | 4 |",
        "# A\n\n## Deadlines\n\n- 2025-03-04: order\n- 2025-04-04: pay",
        "# A\n\n- 2099-03-04: order\n- 2099-04-04: pay",
        "# A\n\n- [ ] 2025-03-04 order\n- [ ] 2025-04-04 pay",
        note("x", due="2025-03-04"),
    ],
)
def test_a_date_that_is_only_mentioned(text):
    assert {passage.date_source for passage in parsed(text).passages} == {"mtime"}


@pytest.mark.parametrize(
    "entry",
    ["**{}**\n\n{}\n", "- {}: {}", "[{} 09:00] {}\n", "{} 09:00 {}\n", "- [[{}]] {}", "## [1.2] - {}\n\n{}\n"],
)
def test_each_entry_of_a_log_has_its_date(entry):
    text = "# Diary\n\n" + entry.format("2025-03-04", "kiln") + "\n" + entry.format("2025-04-05", "loom")
    found = parsed(text)
    dates = {word: each.date for each in found.passages for word in ("kiln", "loom") if word in each.text}
    assert dates == {"kiln": "2025-03-04", "loom": "2025-04-05"}
    assert (found.note.date, found.note.date_source) == ("2025-04-05", "heading")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("2026-W10.md", ("2026-03-02", "2026-03-08", "filename")),
        ("2026/W01.md", ("2025-12-29", "2026-01-04", "filename")),
        ("Review February 2024.md", ("2024-02-01", "2024-02-29", "filename")),
        ("2026年3月.md", ("2026-03-01", "2026-03-31", "filename")),
        ("Q2 2026/plan.md", ("2026-04-01", "2026-06-30", "folder")),
        ("2026/03-March/plan.md", ("2026-03-01", "2026-03-31", "folder")),
        ("2026/March/04/plan.md", ("2026-03-04", None, "folder")),
        ("2026-03-04.sync-conflict-20260506-101500-ABCDEFG.md", ("2026-03-04", None, "filename")),
    ],
)
def test_periods_in_paths(name, expected):
    found = parsed("x", name).note
    assert (found.date, found.date_end, found.date_source) == expected


@pytest.mark.parametrize(
    "name", ["CVE-2024-1234.md", "ADR-2024-01-queue.md", "2026-W60.md", "2026/plan.md", "2026/01 intro.md", "May/a.md"]
)
def test_paths_that_name_no_period(name):
    assert parsed("x", name).note.date_source == "mtime"


def test_a_date_filter_matches_by_overlap_and_counts_the_undated(corpus):
    corpus.write({"2026-W10.md": "kiln", "2026-02.md": "kiln", "2026-Q1.md": "kiln"})
    found = corpus.keyword("kiln", since="2026-03-05", until="2026-03-06")
    assert sorted(names(found)) == ["2026-Q1.md", "2026-W10.md"]
    assert "3 notes with no date" in said(found)
    assert "undated" not in codes(corpus.keyword("kiln", since="2000"))


def git(folder, *arguments, when="2024-05-06T23:30:00-08:00"):
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_dates_unchanged_files(corpus, home):
    def dates():
        corpus.api.ingest(embed=False, rebuild=True)
        return {hit.slug: hit.date if hit.date_source == "git" else None for hit in corpus.keyword("kiln")}

    corpus.write({"old.md": "kiln", "año *.md": "kiln", "edited.md": "kiln"})
    git(corpus.notes, "init")
    git(corpus.notes, "add", ".")
    git(corpus.notes, "commit", "-m", "First")
    corpus.write({"año *.md": "kiln again"})
    git(corpus.notes, "commit", "-am", "Second", when="2025-01-02T10:00:00Z")
    corpus.write({"edited.md": "kiln, edited", "untracked.md": "kiln"})
    assert dates() == {"old": "2024-05-06", "año *": "2025-01-02", "edited": None, "untracked": None}

    corpus.notes.rename(home / "origin")
    git(home, "clone", "--depth=1", f"file://{home}/origin", "notes")
    assert set(dates().values()) == {None}


def test_no_git_is_no_error(corpus, monkeypatch):
    (corpus.notes / ".git").mkdir()
    monkeypatch.setenv("PATH", "/nowhere")
    assert corpus.keyword("radiators")[0].date_source == "mtime"


@pytest.mark.parametrize(
    ("phrase", "day"),
    [
        ("twenty-one days ago", 4), ("eleven days ago", 14), ("十一天前", 14), ("二十天前", 5), ("大前天", 22),
        ("hace veintiún días", 4), ("the outage of 3 days ago", 22), ("1.5 years ago", None), ("2-3 days ago", None),
        ("half a year ago", None), ("两三天前", None), ("hace un año y medio", None), ("1,000 days ago", None),
        ("a hundred and one days ago", None), ("two years and three months ago", None),
        ("the last week of the project", None),
    ],
)  # fmt: skip
def test_a_time_phrase_is_read_rightly_or_not_at_all(phrase, day):
    period = find_period(phrase, date(2026, 3, 25))
    assert (period.ranges if period else None) == ([(date(2026, 3, day),) * 2] if day else None)
