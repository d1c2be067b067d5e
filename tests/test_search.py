"""Ranking, confidence, snippets and filters."""

import dataclasses
import inspect
import pickle
import re

import pytest
from conftest import codes, names, note, said

from recall import Filters, UsageError, limits
from recall.search.retrievers import keyword
from recall.store import vectors

MODES = ["keyword", "vector", "hybrid", "literal"]


def assert_first(corpus, name, *queries):
    recall = corpus.api
    for query in queries:
        assert [names(recall.search(query, mode=mode))[:1] for mode in ("keyword", "hybrid")] == [[name]] * 2, query


def test_finds_by_meaning(corpus):
    corpus.write({"a.md": "The mechanic says that the clutch of the van is worn out."})
    hit = corpus.search("car needs repair")[0]
    assert (hit.slug, hit.ranks["vector"], hit.score_breakdown["fulltext"]) == ("a", 1, 0)


@pytest.mark.parametrize("mode", MODES)
def test_scores_descend_add_up_and_do_not_depend_on_top(sample, mode):
    hits = sample.search("seat", mode=mode)
    assert len(hits) > 4
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        assert 0 <= hit.score <= 1
        assert sum(hit.score_breakdown.values()) == pytest.approx(hit.score, abs=0.001)
    assert sample.search("seat", mode=mode, top=2) == hits[:2]


def test_identifiers_match_whole_first_and_by_parts(corpus):
    corpus.write(
        {"whole.md": "Ticket WEB-0042 renames read_settings and pins the parser at v2.10.1 for the C++ build."}
    )
    corpus.write({"parts.md": "0042 WEB", "near.md": "Tried 2.10.12 and plan C."})
    assert_first(corpus, "whole.md", "WEB-0042", "web-0042", "read_settings", "read settings", "2.10.1", "C++")
    assert "parts.md" in names(corpus.keyword("WEB-0042"))
    assert corpus.keyword("WEB-0043")[0].weak


def test_languages_in_one_corpus(corpus):
    corpus.write({
        "es.md": "El comité decidió que las facturas de la compañía se pagarán en el otoño.",
        "ja.md": "来月の旅行で温泉に行くことにした。",
        "zh.md": "周末用docker部署了服务，狗很开心。", "ko.md": "내일 도서관에서 만나요.",
    })  # fmt: skip
    assert_first(corpus, "es.md", "factura", "comite compania", "decidimos", "decidio")
    assert_first(corpus, "ja.md", "温泉", "旅行はどこですか")
    assert_first(corpus, "zh.md", "狗", "docker", "部署了什么服务")
    assert_first(corpus, "ko.md", "도서관")
    hit = corpus.keyword("温泉")[0]
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["温泉"]


def test_words_close_together_win(corpus):
    filler = "and then some other thing happened " * 5
    corpus.write({"2020-01-01.md": f"{filler}copper kettle", "2021-01-01.md": f"copper {filler}kettle"})
    assert names(corpus.keyword("copper kettle"))[0] == "2020-01-01.md"


@pytest.mark.parametrize("mode", MODES[:3])
def test_phrases_and_exclusions_bind_every_route(corpus, mode):
    corpus.write({"a.md": "The **night** train was late.", "b.md": "A train at night.\n\n# Later\n\nStrikes again."})
    assert names(corpus.search('"night train"', mode=mode)) == ["a.md"]
    assert "b.md" not in names(corpus.search("night train -strike", mode=mode))
    assert "a.md" not in names(corpus.search('train -"was late"', mode=mode))
    hits = corpus.search('"late night strikes"', mode=mode)
    assert set(names(hits)[:2]) == {"a.md", "b.md"}
    assert "phrase_not_found" in codes(hits)


@pytest.mark.parametrize("typed", ["raditaors", "radiaors", "radia", "radeatorss"])
def test_a_corrected_word_is_announced_and_earns_no_confidence(corpus, typed):
    hits = corpus.keyword(typed)
    assert (names(hits), hits[0].weak) == (["boiler.md"], True)
    assert '"radiators"' in said(hits)


def test_a_deleted_word_is_no_longer_suggested(corpus):
    corpus.api.ingest(embed=False)
    (corpus.notes / "home/boiler.md").unlink()
    assert codes(corpus.keyword("raditaors")) == ["no_results"]


def test_synonyms_and_weights(corpus):
    corpus.write({"a.md": "Upgraded Kubernetes.", "b.md": "Reviewed the pull request."})
    corpus.configure("synonyms: {k8s: [kubernetes], pr: pull request}\nweights: {vector: 0}")
    assert [(names(hits), hits[0].weak) for hits in map(corpus.search, ("k8s", "PR"))] == [
        (["a.md"], False),
        (["b.md"], False),
    ]


@pytest.mark.parametrize("mode", MODES[:3])
def test_off_topic_is_weak_and_says_so(sample, mode):
    assert not sample.search("are dogs allowed on deck", mode=mode)[0].weak
    hits = sample.search("quantum chromodynamics lecture summer", mode=mode)
    assert hits
    assert all(hit.weak for hit in hits)
    assert "chromodynamics" in said(hits)
    assert str(sample.config) in said(hits)
    assert sample.search("quantum chromodynamics", mode=mode, low_score_threshold=0).notices == []
    assert sample.search("quantum chromodynamics", mode=mode, min_score=0.3) == []


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_time_is_a_soft_boost_and_the_newer_of_equals_wins(corpus, monkeypatch, mode):
    monkeypatch.setenv("RECALL_NOW", "2026-05-20")
    days = [f"2025-{month:02}-{day:02}" for month in range(1, 13) for day in range(1, 13)]
    corpus.write({f"n{number}.md": note("Standup with the crew.", date=day) for number, day in enumerate(days)})
    assert corpus.search("standup", mode=mode)[0].date == "2025-12-12"
    assert corpus.search("standup on 3 February 2025", mode=mode)[0].date == "2025-02-03"
    assert corpus.search("standup en marzo", mode=mode)[0].date.startswith("2025-03")
    assert names(corpus.search("scarf stitches last week", mode=mode))[0] == "knitting.md"


@pytest.mark.parametrize("mode", MODES)
def test_one_long_note_starves_no_other(corpus, mode):
    corpus.write({"long.md": "".join(f"## Loom {n}\n\nThe loom wove.\n\n" for n in range(150))})
    corpus.write({f"{n}.md": f"Errand {n}: somebody mentioned a loom." for n in range(4)})
    assert sorted(names(corpus.search("loom", mode=mode, top=5))) == ["0.md", "1.md", "2.md", "3.md", "long.md"]
    assert names(corpus.search("loom wove", mode=mode, dedupe=False)).count("long.md") > 5


def test_the_passage_shown_is_the_one_that_answers(sample):
    assert "sold the 9:40 crossing twice" in sample.search("why did we move bookings to Postgres")[0].snippet
    assert "stutters" in next(hit for hit in sample.search("seat map") if hit.kind == "session").snippet
    assert sample.search("ferry-app", mode="keyword")[0].snippet.startswith("project: ferry-app")


def test_the_match_stands_near_the_top_of_a_snippet(corpus):
    lines = [f"Line {n} is routine." for n in range(40)]
    lines[30] = "The spare key is under the gnome."
    corpus.write({"a.md": "\n".join(lines), "b.md": "Words go on. " * 60 + "The zeppelin landed. " + "And on. " * 20})
    hit = corpus.keyword("gnome")[0]
    assert (hit.line, hit.snippet) == (31, "\n".join(lines[30 : hit.end_line]))
    assert corpus.keyword("zeppelin")[0].snippet.index("zeppelin") < 150


@pytest.mark.parametrize("mode", MODES)
def test_filters_apply_before_the_cut(corpus, mode):
    corpus.write({f"sessions/{n}.md": note("rota rota", date="2026-01-01") for n in range(130)})
    corpus.write(
        {
            "diary/x.md": note(
                "A long day; the rota came up. #work/shifts", date="2026-03-04", Owner='["[[Ana]]"]', project="inn"
            )
        }
    )
    recall = corpus.api
    for filters in (
        {"kind": "Diaries"}, {"scope": "diary"}, {"scope": "inn"}, {"project": "INN"}, {"tag": "#work"},
        {"where": "owner=ana"}, {"path": "diary"}, {"path": "di"}, {"path": "*/x.md"},
        {"path": corpus.path("diary/x.md")},
        {"since": "2026-03", "until": "2026-03-04"}, {"kind": ["diary", "web"], "scope": "all"},
    ):  # fmt: skip
        assert names(corpus.search("rota", filters, mode=mode, top=3)) == ["x.md"], filters
    assert recall.status().notes == (0 if mode == "literal" else 134)
    assert corpus.search("rota", {"kind": "session", "tag": "work"}, mode=mode) == []


def test_a_folder_filter_does_not_take_in_its_longer_namesake(corpus):
    corpus.write({"q1/a.md": "rota", "q10/b.md": "rota"})
    assert names(corpus.keyword("rota", path="q1")) == ["a.md"]


def test_an_unknown_filter_value_lists_the_known_ones(sample):
    for filters, listed in (({"kind": "memo"}, "decision"), ({"tag": "x"}, "frontend"), ({"where": "x=1"}, "project")):
        hits = sample.keyword("seat", **filters)
        assert hits == []
        assert listed in said(hits)


def test_date_filters_see_the_entries_of_a_log(sample):
    assert sample.keyword("refunded", kind="note", since="2026-04", until="2026-04")[0].date == "2026-04-09"
    assert sample.keyword("refunded", until="2026-03") == []


def test_literal_mode(sample):
    hit = sample.search("RESTORE --CLEAN", mode="literal")[0]
    assert (hit.slug, hit.line, hit.score, hit.section) == ("Postgres", 17, 1, "Restoring a backup")
    assert names(sample.search("office nas", mode="literal")) == ["2026-03-04-postgres-for-bookings.md"]


def test_limits_are_refused_clearly(corpus):
    for query, options in (("x" * (limits.QUERY_CHARS + 1), {}), (" ", {}), ("x", {"top": 0}), ("x", {"top": 10**9})):
        with pytest.raises(UsageError, match=r"limit|empty|between"):
            corpus.search(query, **options)


def test_the_shortcuts_for_large_indexes_find_the_same_notes(sample, monkeypatch):
    questions = ["why did we move bookings to Postgres", "seat map is slow on the tablet", "bicycle reservation"]
    recall = sample.api
    exact = [[names(recall.search(text, mode=mode))[0] for text in questions] for mode in MODES[:2]]
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 0)
    monkeypatch.setattr(keyword, "POSTINGS_BUDGET", 0)
    assert [[names(recall.search(text, mode=mode))[0] for text in questions] for mode in MODES[:2]] == exact
    assert {hit.kind for hit in sample.search("seat", {"kind": "diary"}, mode="vector")} == {"diary"}


def test_rerank_prefers_the_answer_and_leaves_other_languages_alone(corpus):
    corpus.write(
        {"a.md": "The tower stands 330 metres high.", "b.md": "How tall the tower looks is a thing of wonder."}
    )
    corpus.write({"es.md": "La torre de la plaza es la más alta de la ciudad."})
    hit = next(each for each in corpus.search("how tall is the tower", rerank=True) if each.slug == "a")
    assert hit.ranks["rerank"] == 1
    assert sum(hit.score_breakdown.values()) == pytest.approx(hit.score, abs=0.001)
    spanish = corpus.search("cuál es la torre más alta", rerank=True)
    assert names(spanish) == names(corpus.search("cuál es la torre más alta"))
    assert "rerank_skipped" in codes(spanish)


@pytest.mark.parametrize(
    "question",
    ["what did I do yesterday", "notes on March 14", "¿qué hice ayer?", "昨天做了什么", "昨日何をした"],
)
def test_a_question_that_names_only_a_time_gets_the_notes_of_that_time(corpus, monkeypatch, question):
    monkeypatch.setenv("RECALL_NOW", "2026-03-15")
    corpus.write({"2026-03-14.md": "Piano lesson.", "2026-03-02.md": "What happened yesterday was a shame."})
    hits = corpus.search(question)
    assert [hit.slug for hit in hits if not hit.weak] == ["2026-03-14"]
    assert "weak" not in codes(hits)
    (corpus.notes / "2026-03-14.md").unlink()
    assert "2026-03-02.md" not in names(hit for hit in corpus.keyword(question) if not hit.weak)


def test_the_width_of_a_query_makes_no_difference(corpus):
    corpus.configure(model="multilingual")
    corpus.write({"a.md": "今日は新宿でラーメンを食べた。", "b.md": "サーバーは東京リージョンに置く。"})
    assert corpus.search("ｻｰﾊﾞｰ") == corpus.search("サーバー")
    assert names(hit for hit in corpus.search("ｻｰﾊﾞｰ") if not hit.weak) == ["b.md"]


def test_a_corrected_word_leads_in_hybrid_mode_too(corpus):
    corpus.write({"a.md": "Woke early. Called the landlord about the roof.", "b.md": "Planted the lawn and a rod."})
    assert names(corpus.search("landlrod"))[0] == "a.md"


def test_an_exclusion_is_announced(corpus):
    corpus.write({"a.md": "Run rm -rf build first."})
    assert "-rf left out 1 note" in said(corpus.keyword("rm -rf build"))
    assert names(corpus.keyword('"rm -rf" build')) == ["a.md"]


def test_embeds_and_properties_are_shown_only_for_want_of_better(corpus):
    corpus.write({
        "Kyoto.md": note("## Trips\n\n![[Trips.base#Location]]", country="Japan", tags="[a]", rating=7),
        "old.md": "We use React with Redux.",
        "new.md": note("# Front end\n\nWe move in June.", project="shop", supersedes="old"),
    })  # fmt: skip
    assert corpus.search("Kyoto")[0].snippet == "country: Japan\nrating: 7"
    assert corpus.search("Trips.base")[0].snippet == "![[Trips.base#Location]]"
    assert corpus.search("React Redux")[0].snippet == "We move in June."
    rated = corpus.keyword("rating")[0]
    assert [rated.snippet[start:end] for start, end in rated.highlights] == ["rating"]


def test_the_later_entry_of_a_log_wins_a_near_tie(corpus):
    corpus.write({"log.md": "# 2026-03-04\nThe refund window is 30 days.\n# 2026-04-04\nThe refund window is now 14."})
    assert corpus.search("what is the refund window")[0].date == "2026-04-04"
    assert corpus.api.show("log.md:2").date == "2026-03-04"


def test_a_snippet_of_wrapped_prose_starts_with_its_sentence(corpus):
    first = "It rained all day and nobody came to the office before noon. " * 9 + "We rode the last crossing home"
    corpus.write({"a.md": f"{first}\nwith Ines and stood on deck for an hour to watch the old lighthouse come on."})
    assert re.match(r"(It rained [^.]+\. )?We rode", corpus.keyword("lighthouse")[0].snippet)


def test_no_notes_and_no_model_are_explained(corpus):
    corpus.configure(model="none")
    assert codes(corpus.search("scarf", mode="vector")) == ["no_model"]
    corpus.configure("exclude: [home/]")
    assert "There are no notes" in said(corpus.search("scarf"))


def test_records_behave_as_dataclasses(sample):
    hit = sample.search("seat map")[0]
    assert dataclasses.asdict(hit)["path"] == hit.path
    assert dataclasses.replace(hit, line=1).line == 1
    assert pickle.loads(pickle.dumps(hit)) == hit
    assert [field.name for field in dataclasses.fields(Filters)][:2] == ["scope", "kind"]
    assert "since" in inspect.signature(Filters).parameters
    assert {Filters(kind="a"), Filters(kind="a")} == {Filters(kind="a")} != {Filters()}
    with pytest.raises(dataclasses.FrozenInstanceError):
        hit.line = 1
    with pytest.raises(TypeError, match="knid"):
        Filters(knid="a")

    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Own(Filters):
        owner: str = "ana"

    assert (Own(kind="a").kind, Own().owner) == ("a", "ana")
