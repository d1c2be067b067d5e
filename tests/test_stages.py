"""The stages of a search and of an ingest, without a database."""

from datetime import date
from types import SimpleNamespace

import pytest

from recall.config import Source
from recall.index.plan import plan_missing, plan_reading
from recall.notes.resolve import NamedNote, SameNamedNotes
from recall.notes.supersession import Supersession
from recall.search import confidence, fusion, rerank, rules
from recall.search.query import parse_query
from recall.search.state import Candidate, Cutoff, Page
from recall.search.terms import Vocabulary, expand
from recall.store.documents import FileState


def ranking(*notes):
    return [Candidate(1 / place, 0, note * 10, note) for place, note in enumerate(notes, 1)]


def fused(**rankings):
    page = Page(9, Cutoff(9, True), is_first=True)
    page.rankings = rankings
    fusion.fuse(SimpleNamespace(page=page, weight=lambda retriever: 1))
    return [result._replace(passages=(result.key * 10,)) for result in page.results]


def test_fusion_adds_each_retrievers_reciprocal_rank():
    first, second = fused(fulltext=ranking(1, 2), vector=ranking(2))
    assert (first.note_id, second.note_id) == (2, 1)
    assert first.fused / second.fused == pytest.approx(1 + 61 / 62)


def test_the_reranker_can_overturn_the_order():
    results = rerank.blended(fused(fulltext=ranking(1, 2)), {10: -5.0, 20: 5.0})
    assert [result.note_id for result in results] == [2, 1]


def search_of(results, **page):
    page = SimpleNamespace(results=results, titled=set(), **page)
    view = SimpleNamespace(visibility=SimpleNamespace(faded={}))
    return SimpleNamespace(page=page, view=view, lowest_score=1.0)


def test_scores_never_rise():
    results = fused(fulltext=ranking(1, 2, 3, 4, 5))
    search = search_of(
        [each._replace(confidence=sure) for each, sure in zip(results, (0.2, 0.5, 0.1, 0.1, 0.3), strict=True)]
    )
    confidence.assign_scores(search)
    assert [result.score for result in search.page.results] == [0.5, 0.5, 0.3, 0.3, 0.3]


def test_a_successor_takes_the_old_notes_place_with_its_own_passages():
    search = search_of(fused(fulltext=ranking(1, 2, 3)), successors={1: 3})
    rules.replace_superseded(search)
    first = search.page.results[0]
    assert (first.note_id, first.passages, first.replaces) == (3, (30,), (1,))


def test_terms_of_a_question():
    known = {("roof",): 3, ("leak",): 1}
    vocabulary = Vocabulary(["english"], lambda forms: known.get(forms, 0), {"laeks": "leaks"}.get)
    query = parse_query("why the roof laeks", date(2026, 1, 1), None, "english")
    terms = expand(query, vocabulary, [])
    terms = terms.with_idf({term.forms: 1 for term in terms.all})
    assert (terms.unknown, terms.corrections) == (("laeks",), (("laeks", "leaks"),))
    assert terms.coverage({"roof", "leak"}) == 0.5  # a guess earns no confidence


def test_chains_forks_and_rings():
    ages = {note: (note, "") for note in range(1, 9)}
    notes = Supersession([(1, 2), (2, 3), (2, 4), (5, 6), (6, 7), (7, 5)], ages, retired=[4])
    assert [notes.current(note) for note in range(1, 9)] == [3, 3, None, None, 7, 7, None, None]
    assert notes.with_chains([3]) == {1, 2, 3}


def test_the_nearest_namesake():
    plans = SameNamedNotes(
        NamedNote(n, f"/n/{folder}/plan.md", "page") for n, folder in enumerate(("a", "a/b", "c"), 1)
    )
    assert plans.nearest("plan", 9, "/n/a/b/x.md") == 2
    assert plans.nearest("plan", 9, "/n/c/d/x.md") == 3
    assert plans.nearest("plan", 2, "/n/a/b/plan.md") == 1
    assert plans.nearest("../c/plan", 9, "/n/a/x.md") == 3
    assert plans.nearest("z/plan", 9, "/n/a/x.md") is None


def test_the_plan_of_an_ingest():
    here, away = Source("/n", "/n", None, None), Source("/away", "/away", None, None)
    stamps = {"/n/same.md": (1, 1, 1), "/n/touched.md": (1, 2, 2), "/n/new.md": (1, 1, 1)}
    listing = SimpleNamespace(files={here: stamps}, missing=[away], empty=[], unreachable=[], problems={})
    recipe = plan_reading(listing, {}, {}, "r", lambda path: False)[0][0].recipe
    indexed = ("/n/same.md", "/n/touched.md", "/n/gone.md", "/away/a.md")
    known = {path: FileState(path.rpartition("/")[0], "1 1 1", b"digest", recipe) for path in indexed}
    jobs, unchanged = plan_reading(listing, known, {}, "r", lambda path: False)
    assert [(job.path, job.known_digest) for job in jobs] == [("/n/new.md", None), ("/n/touched.md", b"digest")]
    assert unchanged == 1
    assert plan_missing(listing, known, {}, [], prune=False)[:3] == (["/n/gone.md"], {"/away/a.md"}, ["/away"])
    assert plan_missing(listing, known, {}, [], prune=True).dropped == ["/n/gone.md", "/away/a.md"]
