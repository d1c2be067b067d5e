"""--also: other wordings of a question."""

import pytest
from conftest import codes, names

from recall import UsageError

ROOF = "The roofer comes on 12 May."
FILLER = "\n\n".join(f"## Week {n}\n\n" + f"Nothing much happened in week {n} of the year. " * 20 for n in range(12))


@pytest.fixture
def flat(corpus):
    corpus.configure(model="none")
    corpus.write({"flat.md": f"# Flat\n\n{ROOF}", "tap.md": "# Tap\n\nThe leak in the tap is mended."})
    return corpus


def test_a_wording_finds_what_the_question_misses(flat):
    assert names(flat.search("leak")) == ["tap.md"]
    assert set(names(flat.json("search", "leak", "--also", "roofer"))) == {"tap.md", "flat.md"}


def test_agreement_ranks_first_and_scores_still_fall(flat):
    hits = flat.search("leak", also=["roofer", "comes in May"])
    assert names(hits) == ["flat.md", "tap.md"]
    assert hits[0].score >= hits[1].score
    assert [sum(hit.score_breakdown.values()) for hit in hits] == pytest.approx([hit.score for hit in hits], abs=0.01)


def test_only_the_fused_result_is_called_weak(flat):
    assert codes(flat.search("zeppelin", also="roofer")) == []
    assert "no_results" not in codes(flat.search("roofer", also="zeppelin"))


def test_filters_and_exclusions_bind_every_wording(flat):
    assert names(flat.search("leak -roofer", also="comes in May")) == ["tap.md"]
    assert names(flat.search("leak", {"path": "tap.md"}, also="roofer")) == ["tap.md"]


def test_context_quotes_each_wordings_part_of_a_long_note_once(flat):
    flat.write({"diary.md": f"The gutter is blocked.\n\n{FILLER}\n\n## Later\n\nThe ladder is borrowed."})
    text = flat.api.context("gutter", also=["ladder", "blocked gutter"]).text
    assert (text.count("gutter is blocked"), text.count("ladder is borrowed")) == (1, 1)


def test_misuse(flat):
    with pytest.raises(UsageError, match="at most"):
        flat.search("leak", also=[f"word{n}" for n in range(11)])
    for words in ("search x --mode literal", "context", "search -"):
        assert "--also" in flat.run(*words.split(), "--also", "y", status=2).stderr
