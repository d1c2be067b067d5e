"""Status, supersession and fields as decision records and vaults write them."""

import pytest
from conftest import names, note, parsed


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("# A\n\n## Status\n\nAccepted (2024-01-02)\n\n## Context", "accepted"),
        ("# A\n\n## Status: Proposed\n\nx", "proposed"),
        ("# A\n\n- **Status**: ✅ Approved", "approved"),
        ("# A\n\n| Status | In Progress |\n|--|--|\n| Owner | Ana |", "in-progress"),
        ("# A\n\nStatus: ~~Accepted~~ Deprecated", "deprecated"),
        ("# A\n\n## Estado\n\nReemplazado por ADR-7", "superseded"),
        ("# A\n\n状态：已被 ADR-7 取代", "superseded"),
        ("# A\n\n## Status\n\nPartly superseded", "amended"),
        (note("Status: Proposed", status="Accepted, with changes"), "accepted"),
        ("# A\n\nThe old plan was superseded by [B](b.md).", "active"),
        ("# A\n\n```\nstatus: deprecated\n```", "active"),
        ("# A\n\n## Status\n\nThe kiln arrives on Monday.", "active"),
        ("# A\n\n## Kiln\n\n* Status: deprecated\n\n## Loom\n\n* Status: done", "active"),
        ("# A\n\n| Item | Status |\n|--|--|\n| a | deprecated |\n| b | done |", "active"),
    ],
)
def test_status(text, status):
    assert parsed(text).note.status == status


def record(status, decision):
    return f"# Record\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n\n[new]: 0007-post.md"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Superseded by ADR-7", "Accepted"),
        ("Superceded by [7. Post](0007-post.md)", "Accepted"),
        ("Superseded by [the new one][new]", "Accepted"),
        ("Accepted\n\nSuperseded by [[0007-post]]", "Accepted"),
        ("Accepted", "Accepted\n\nSupersedes ADR 0003 and ADR 0001"),
        ("Accepted", "Accepted. Replaces [3](./0003-queue.md)"),
    ],
)
def test_a_record_names_its_successor_or_predecessor(corpus, old, new):
    corpus.write({"adr/0003-queue.md": record(old, "pigeons"), "adr/0007-post.md": record(new, "couriers")})
    corpus.write(
        {"other/0007-paint.md": record("Accepted", "ochre"), "other/0003-glue.md": record("Accepted", "ochre")}
    )
    for mode in ("keyword", "literal"):
        hit = corpus.search("pigeons", mode=mode)[0]
        assert (names([hit]), hit.replaces) == (["0007-post.md"], [corpus.path("adr/0003-queue.md")])
    assert len(corpus.keyword("ochre")) == 2


@pytest.mark.parametrize(
    ("old", "new", "is_amended"),
    [
        ("Partially superseded by ADR-7", "Accepted\n\nSupersedes ADR-3", True),
        ("Accepted\n\nAmended by [7](0007-post.md)", "Accepted", True),
        ("Accepted", "Accepted\n\nThis in part supersedes [3](0003-queue.md)", True),
        ("Accepted", "Proposed\n\nSupersedes ADR-3", False),
        ("Accepted; may be superseded by ADR-7", "Accepted", False),
    ],
)
def test_a_record_that_still_holds_stays_visible(corpus, old, new, is_amended):
    corpus.write({"0003-queue.md": record(old, "pigeons"), "0007-post.md": record(new, "couriers")})
    hit = corpus.keyword("pigeons")[0]
    assert (names([hit]), hit.amended_by) == (["0003-queue.md"], [corpus.path("0007-post.md")] * is_amended)


def test_a_number_does_not_reach_into_another_project(corpus):
    corpus.write({"a/0007-post.md": record("Accepted\n\nSupersedes ADR-3", "x"), "b/0003-glue.md": "ochre"})
    assert names(corpus.keyword("ochre")) == ["0003-glue.md"]


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("x\n\nclient:: Acme", True),
        ("x\n\n- **Client**:: [[Borax]], [[Acme]]", True),
        ("x [client:: [[Acme]]] y", True),
        ("x (client:: Acme) y", True),
        ("x `[client:: Acme]`", False),
        ("x\n\nclient::Acme is a C++ name", False),
    ],
)
def test_fields_in_the_text(text, matches):
    assert (("=client", "acme") in parsed(text).facets) == matches


def test_nested_frontmatter_filters_and_gives_the_kind(corpus):
    corpus.write({"a.md": note("kiln", metadata="\n  type: feedback"), "b.md": note("kiln", type="feedback")})
    assert names(corpus.keyword("kiln", where="metadata.type=feedback")) == ["a.md"]
    assert len(corpus.keyword("kiln", kind="feedback")) == 2
