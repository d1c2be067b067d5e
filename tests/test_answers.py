"""Snippets that answer, ask and context."""

import json
import re
from pathlib import Path

import pytest
from conftest import codes, names, note, said

from recall import Recall

FILLER = " ".join(
    ["The committee went over the figures for the quarter and thanked the volunteers for their work."] * 6
)
RECORD = f"""# Message queue

## Context

We need a message queue for the refund emails. {FILLER}

## Decision

We will use RabbitMQ, because the kiosk already runs a broker. It is renewed every 18 months.

## Links

- [message queue](https://example.test/queue)
"""


@pytest.fixture
def records(corpus):
    corpus.write({"queue.md": RECORD})
    return corpus


def test_the_snippet_is_the_part_that_answers(records):
    hit = records.search("which message queue did we decide on")[0]
    assert hit.section == "Decision"
    assert hit.snippet.startswith("We will use RabbitMQ")


def test_a_bullet_is_shown_with_its_parent(corpus):
    others = "".join(f"- Item {number}\n  - {FILLER[:90]}\n" for number in range(9))
    corpus.write({"minutes.md": f"{others}- Gangway repair\n  - Kenji gets the quote by Friday\n{others}"})
    assert "- Gangway repair\n  - Kenji gets the quote" in corpus.search("who gets the gangway quote")[0].snippet


@pytest.mark.parametrize(("word", "day"), [("latest", "05"), ("first", "01")])
def test_latest_and_first_go_by_date(corpus, word, day):
    states = ["is ordered", "has arrived", "is being fitted", "failed its test", "is in use"]
    corpus.write({f"2026-03-0{n}.md": f"The new gangway {state}." for n, state in enumerate(states, 1)})
    corpus.write({"2026-03-09.md": "Painted the ticket office."})
    assert names(corpus.search(f"what is the {word} news on the gangway"))[0] == f"2026-03-{day}.md"


def test_an_empty_note_is_found_by_name_and_answers_nothing(corpus):
    corpus.write({"Gangway.md": "", "Repairs.md": "# Gangway repairs\n\n## Later\n"})
    assert names(corpus.search("Gangway"))[0] == "Gangway.md"
    assert all(hit.weak for hit in corpus.search("who repairs the gangway?"))


def test_a_telling_word_that_no_note_holds_is_named_and_lowers_the_score(corpus):
    corpus.write({"infra.md": "We moved the servers from Ansible to Terraform, since its plans can be reviewed."})
    known, unknown = (corpus.search(f"why did we move from Terraform to {tool}") for tool in ("Ansible", "Pulumi"))
    assert "Pulumi" in said(unknown)
    assert unknown[0].score < 0.75 * known[0].score


def test_a_real_word_is_not_taken_for_a_distant_misspelling(corpus):
    corpus.write({"a.md": "The accent color of the packages."})
    assert '"color" for "colour"' in said(corpus.search("colour"))
    assert "corrected" not in codes(corpus.search("accident passages"))


def test_a_language_that_the_model_cannot_read_is_named_as_the_cause(corpus):
    found = corpus.search("¿cuándo hay que purgar la calefacción de la casa?")
    assert "model: multilingual" in said(found)
    assert "weak" not in codes(found)


def test_a_few_foreign_pages_leave_english_questions_to_the_english_model(corpus):
    def similarity():
        corpus.api.ingest()
        return corpus.search("heating upkeep", mode="vector", explain=True)[0].explain["routes"]["vector"]["score"]

    corpus.configure(model="auto")
    alone = similarity()
    corpus.write({"perro.md": "El veterinario dijo que el perro tiene una pata torcida y que necesita descanso."})
    corpus.configure("index: both.db", model="auto")
    assert similarity() == pytest.approx(alone, abs=0.01)
    assert names(corpus.search("what is wrong with the dog", mode="vector"))[0] == "perro.md"


def test_ask_quotes_or_says_that_there_is_no_answer(records):
    questions = "how often is the broker renewed?\nwho signed the lease of the broker's rack?\n"
    lines = records.run("ask", "-", "--json", stdin=questions).stdout.splitlines()
    answered, unanswered = (json.loads(line)[0] for line in lines)
    assert "18 months" in answered["answer"]
    assert answered["answer"] in answered["snippet"] in RECORD
    assert (unanswered["answers"], unanswered["answer"]) == (False, None)


def test_ask_gives_the_reason_for_why_and_states_nothing_that_it_is_unsure_of(sample):
    notes = sample.api
    assert "sold the 9:40 crossing twice" in notes.ask("why did bookings move to Postgres?")[0].snippet
    assert "summer timetable" not in (notes.ask("why did bookings move to Postgres?")[0].answer or "")
    unrecorded = ("what is Marta's phone number?", "what time is the last crossing?")
    assert [notes.ask(question)[0].answer for question in unrecorded] == [None, None]


def test_of_two_notes_that_disagree_ask_gives_the_newer_and_never_what_is_struck_out(corpus):
    corpus.write({"a.md": note("The rent is 700 euros a month.", date="2024-01-05")})
    corpus.write({"b.md": note("The rent is ~~750 euros~~ 800 euros a month.", date="2026-01-05")})
    hit = corpus.api.ask("how much is the rent?")[0]
    assert (hit.slug, "800" in hit.answer, hit.answer.startswith("750")) == ("b", True, False)


def test_ask_reads_spanish(corpus):
    minutes = "Se habló largo rato del tejado.\n\nEl techador vendrá el 12 de mayo, y lo pagará el casero."
    corpus.write({"acta.md": minutes})
    hit = corpus.api.ask("¿cuándo vendrá el techador?")[0]
    assert (hit.answers, hit.answer) == (True, "El techador vendrá el 12 de mayo, y lo pagará el casero.")


def test_without_a_reader_ask_prints_the_hits_and_why(records):
    records.configure("reader: nobody/nothing")
    records.api.ingest()
    done = records.run("ask", "which message queue did we decide on", HF_HUB_OFFLINE="1")
    assert "RabbitMQ" in done.stdout
    assert "nobody/nothing is not available" in done.stderr


def test_a_caller_that_cannot_wait_gets_the_hits_while_the_reader_downloads(records, monkeypatch):
    started = []
    monkeypatch.setattr("recall.answers.ask.detach", started.append)
    records.configure("reader: nobody/nothing")
    hits = records.api.ask("which message queue did we decide on", wait=False)
    assert "RabbitMQ" in hits[0].snippet
    assert "downloading" in codes(hits)
    assert ["fetch-model", "reader", "nobody/nothing"] in started


@pytest.mark.parametrize("tokens", [100, 300, 1500])
def test_context_keeps_to_its_budget_and_cites_each_passage(sample, tokens):
    pack = Recall(sample.config).context("why did we move bookings to Postgres", tokens=tokens)
    assert pack.passages
    assert len(pack.text) <= 4 * tokens
    for quote in pack.passages:
        assert quote.text in "\n".join(Path(quote.path).read_text().split("\n")[quote.line - 1 : quote.end_line])
        assert re.search(rf"`{re.escape(quote.citation)}` · (\w+ )?{quote.date}", pack.text)


def test_a_chinese_character_counts_as_a_token(corpus):
    corpus.configure(model="none")
    corpus.write({f"{n}.md": note(f"第{n}次会议讨论了预算。" * 12, date="2026-03-04") for n in range(9)})
    text = corpus.json("context", "预算", "--tokens", "300")["text"]
    assert 100 < sum(not character.isascii() for character in text) <= 300


def test_context_says_when_it_is_weak(corpus):
    pack = corpus.json("context", "quantum chromodynamics")
    assert pack["weak"]
    assert pack["text"].startswith("No ")


def test_a_heading_is_not_named_by_the_word_that_opens_a_question(corpus):
    sections = {"What": f"This record is about the licence. {FILLER}", "History": "The licence used to be GPLv3."}
    corpus.write({"licence.md": "".join(f"## {heading}\n\n{text}\n\n" for heading, text in sections.items())})
    assert "GPLv3" in corpus.search("what did the licence use to be")[0].snippet


def test_a_snippet_is_cited_under_the_heading_of_its_answer(corpus):
    corpus.write({"a.md": "# Fares\n\n## Decision\n\nFares rise in May.\n\n## Risks\n\nCommuters may take the bridge."})
    assert corpus.keyword("fares risks")[0].section == "Risks"


def test_one_close_sentence_outweighs_many_distant_ones_that_share_no_word(corpus):
    corpus.write({"log.md": f"## Minutes\n\n{FILLER}\n\n## Last item\n\nThe puppy needs a vet."})
    assert "puppy" in corpus.search("sick dog")[0].snippet


def test_what_one_speaker_says_of_themselves_is_no_answer_about_another(corpus):
    turns = [
        "Ines: Morning! How was the weekend?",
        "Tom: Busy. I bought a blue kayak on Saturday.",
        "Ines: Lovely. I stayed in and read.",
        "Tom: Good for you.",
    ]
    corpus.write({"chat.md": "\n\n".join(turns)})
    about_tom, about_ines = (corpus.api.ask(f"What did {name} buy on Saturday?")[0] for name in ("Tom", "Ines"))
    assert "kayak" in about_tom.answer
    assert not about_ines.answers


@pytest.mark.parametrize(
    ("question", "minutes", "answer"),
    [
        ("市场预算是多少？", "由于供应商延迟交货，新产品发布推迟了。市场预算为三十万元。", "市场预算为三十万元。"),
        (
            "引っ越しはいつ？",
            "家賃が高いため、事務所を横浜に移転する。引っ越しは来週の予定です。",
            "引っ越しは来週の予定です。",
        ),
    ],
)
def test_ask_states_one_sentence_of_a_short_paragraph_in_han_characters(corpus, question, minutes, answer):
    corpus.configure(model="none")
    corpus.write({"minutes.md": f"2026年9月15日\n\n{minutes}"})
    assert corpus.api.ask(question)[0].answer == answer


def test_ask_does_not_state_what_a_later_note_may_have_changed(corpus):
    corpus.write(
        {
            "2026-02-10.md": "## Office move\n\nDecision: We will move to the Foundry building on 1 August.",
            "2026-05-12.md": "## Office move\n\nThe Foundry is not ready. The move is postponed to 14 September.",
        }
    )
    assert "August" not in (corpus.api.ask("When are we moving to the Foundry building?")[0].answer or "")


def test_of_a_sentence_with_two_amounts_ask_states_the_whole(corpus):
    corpus.write({"minutes.md": "The service charge rises from £85 to £95 a month."})
    assert "from £85 to £95" in corpus.api.ask("How much is the service charge?")[0].answer


@pytest.mark.parametrize(
    "question",
    ["What did we decide last month?", "¿Qué decidimos el mes pasado?", "上個月決定了什麼？", "先月何を決めましたか？"],
)
def test_what_was_decided_at_a_time_finds_the_notes_of_that_time(corpus, monkeypatch, question):
    monkeypatch.setenv("RECALL_NOW", "2026-07-01")
    corpus.write({"2026-05-12.md": "We decided to decide. 決定。", "2026-06-09.md": "## Decisions\n\n- Buy books."})
    hits = corpus.search(question)
    assert (hits[0].date, hits[0].weak) == ("2026-06-09", False)
    assert "recall decisions" in said(hits)
