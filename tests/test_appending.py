"""A long diary that grows ends up in the index as if it had been read whole."""

import time
from datetime import date, timedelta

import pytest
from conftest import problems

from recall.index import read

LINE = "On round {} the crew checked pump {} and wrote it all down."


def diary(entry, top="# Diary\n\n"):
    days = (date(2020, 1, 1) + timedelta(number) for number in range(260))
    return top + "".join(entry.format(day, " ".join(LINE.format(n, day.day) for n in range(17))) for day in days)


HEADINGS = diary("## {}\n\n{}\n\n")
NEW_ENTRY = "## 2021-03-04\n\nBought tamarind from Marta Ruiz at the [[Harbour]].\n"


@pytest.mark.parametrize(
    ("text", "appended", "is_read_whole"),
    [
        (HEADINGS, NEW_ENTRY, False),
        (HEADINGS, "Bought tamarind too.\n", False),
        (diary("### {}\n\n{}\n\n", "# Diary\n\nKept on board.\n\n## Engine\n\n"), f"#{NEW_ENTRY}", False),
        (diary("- {}: {}\n"), "- 2021-03-04: bought tamarind\n", False),
        (HEADINGS, "# Second title\n\ntamarind\n", True),
        (HEADINGS, "A new #tag for tamarind\n", True),
        (HEADINGS + "The last purch", "ase is tamarind", True),
    ],
    ids=["entry", "same day", "preamble", "bullets", "second title", "new tag", "mid-word"],
)
def test_it_equals_a_fresh_reading(corpus, monkeypatch, text, appended, is_read_whole):
    corpus.configure(model="none")
    corpus.write({"diary.md": text, "later.md": "Its passages follow the diary's."})
    time.sleep(0.05)  # a file that was written just now has no settled stamp
    corpus.api.ingest()

    read_whole = []
    monkeypatch.setattr(read, "prepare", lambda *given, real=read.prepare: read_whole.append(1) or real(*given))
    corpus.write({"diary.md": text + appended})
    assert corpus.api.ingest().updated == 1
    assert bool(read_whole) == is_read_whole
    assert "tamarind" in corpus.keyword("tamarind")[0].snippet
    assert problems(corpus.api) == []  # doctor compares every row with a whole reading
