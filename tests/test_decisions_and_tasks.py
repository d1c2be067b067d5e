"""The lists of what notes mark as decided, and as still to do."""

import pytest
from conftest import note
from transcripts import claude

from recall import Filters

MINUTES = {
    "english": (
        "# Board\n\nDate: 4 March 2026\nPresent: Ana Gil, Bo Chen\n\n## Roof\n\nWe talked about a decision.\n\n"
        "**RESOLVED:** to hire a roofer.\n\n## Action items\n\n- Ana: get three quotes by 2026-03-20\n",
        "to hire a roofer.",
    ),
    "spanish": (
        "# Acta\n\nFecha: 4 de marzo de 2026\n\n## Acuerdos\n\n1. Contratar a un techador.\n\n"
        "## Tareas\n\n| Tarea | Responsable | Plazo |\n|---|---|---|\n| Pedir presupuestos | Ana | 20 de marzo |\n",
        "Contratar a un techador.",
    ),
    "chinese": (
        "# 會議紀錄\n\n時間：民國115年3月4日\n\n決議：聘請屋頂工人。\n\n"
        "## 待辦事項\n\n| 事項 | 負責人 | 期限 |\n|---|---|---|\n| 詢價 | Ana | 115/3/20 |\n",
        "聘請屋頂工人。",
    ),
    "japanese": (
        "# 議事録\n\n【日時】令和８年３月４日\n\n## 決定事項\n\n・屋根職人を雇う。\n\n"
        "## 宿題\n\n- 見積もりを取る（担当：Ana、期限：3月20日）\n",
        "屋根職人を雇う。",
    ),
}


@pytest.fixture
def notes(corpus):
    corpus.configure(model="none")
    return corpus


def texts(found):
    return [each.text for each in found]


@pytest.mark.parametrize("language", MINUTES)
def test_minutes_in_each_language(notes, language):
    text, decided = MINUTES[language]
    notes.write({"minutes.md": text})
    (decision,) = notes.json("decisions")
    assert (decision["text"], decision["date"]) == (decided, "2026-03-04")
    assert decided in text.split("\n")[decision["line"] - 1]
    (task,) = notes.json("tasks")
    assert (task["owner"], task["due"], task["done"]) == ("Ana", "2026-03-20", False)


def test_what_only_looks_like_a_decision_or_a_task_is_not_listed(notes, home):
    text = (
        "# Decision making\n\nThe decision is hard, and there is much to do.\n\n"
        "```\nDecision: in code\n- [ ] code\n```\n\n"
        "## Decisions\n\n- ~~Sell the boat.~~\n\n## Action items\n\nNone.\n\n- [ ]\n"
    )
    notes.write({"essay.md": text})
    notes.configure("memory: memory", model="none")
    notes.api.import_conversations([claude(home / "in", [("assistant", "Plan:\n\nDecision: go.\n\n- [ ] pack")])])
    assert (notes.api.decisions(), notes.api.tasks()) == ([], [])


def test_a_decision_record_is_one_decision_and_a_replaced_one_is_hidden(notes):
    record = "# %s\n\n## Context\n\nSeats.\n\n## Decision\n\nUse %s.\n"
    notes.write({"decisions/old.md": note(record % ("Old", "SQLite"), date="2026-01-01")})
    notes.write({"decisions/new.md": note(record % ("New", "Postgres"), date="2026-02-01", supersedes="old")})
    assert texts(notes.api.decisions()) == ["Use Postgres."]
    everything = notes.api.decisions(None, Filters(include_superseded=True))
    assert [each.status for each in everything] == ["active", "superseded"]


def test_a_topic_matches_the_words_or_the_headings_and_the_newest_is_first(notes):
    notes.write({"2026-01-05.md": "## Roofs\n\nDecision: wait for spring.\n\n## Garden\n\nDecision: plant beans.\n"})
    notes.write({"2026-02-05.md": "Decision: mend the roof now.\n"})
    assert texts(notes.api.decisions("roof")) == ["mend the roof now.", "wait for spring."]


def test_tasks_by_owner_and_by_state(notes):
    notes.write({"list.md": "- [ ] Call the roofer @ana\n- [x] Pay the plumber @ana\n- TODO buy nails\n- DONE sweep\n"})
    assert texts(notes.api.tasks()) == ["Call the roofer @ana", "buy nails"]
    assert texts(notes.api.tasks(owner="Ana")) == ["Call the roofer @ana"]
    assert texts(notes.api.tasks(done=True)) == ["Pay the plumber @ana", "sweep"]


def test_an_edit_changes_the_lists(notes):
    notes.write({"list.md": "- [ ] Call the roofer\n"})
    assert len(notes.api.tasks()) == 1
    notes.write({"list.md": "- [x] Call the roofer\n"})
    assert (notes.api.tasks(), len(notes.api.tasks(done=True))) == ([], 1)


def test_a_pipe_gets_a_dated_list_in_which_a_notes_html_stays_text(notes):
    notes.write({"2026-01-05.md": "# Board\n\nDecision: use `<script>` \x1b[31mnever.\n"})
    printed = notes.run("decisions").stdout
    assert printed.startswith("## 2026-01-05 · Board\n- use ")
    assert "\x1b" not in printed


@pytest.mark.parametrize("entry", ["## %s Pets\n\n%s\n\n", "- %s: %s\n"])
def test_each_entry_of_a_log_of_decisions_is_one(notes, entry):
    entries = [("2026-01-05", "Dogs travel free."), ("2026-02-05", "Cats need a basket.")]
    notes.write({"decisions/log.md": "# Log\n\n" + "".join(entry % each for each in entries)})
    found = notes.api.decisions()
    assert [each.date for each in found] == ["2026-02-05", "2026-01-05"]
    assert found[0].text.endswith("Cats need a basket.")


@pytest.mark.parametrize(
    ("text", "topic", "decided"),
    [
        ("Held on Wednesday 4 March 2026 in the hall\n\n**Decision** - hire a skip.", "skip", "hire a skip."),
        ("Date: 2026-03-04\n\nIt leaks. It was AGREED to mend it.", "mend", "It was AGREED to mend it."),
        ("En Jaén, a 4 de marzo de 2026, se reúnen.\n\nACUERDO: cerrar la piscina.", "piscina", "cerrar la piscina."),
        ("時間：115年3月4日\n\n案由一：中秋活動。\n說明：如附件。\n決　議：照案通過。", "中秋", "照案通過。"),
        ("2026年3月4日\n\n二、停车费\n决定：月租350元。", "停车费", "月租350元。"),
        ("Fecha: 2026-03-04\n\nHay goteras. Se acuerda reparar el tejado.", "tejado", "Se acuerda reparar el tejado."),
    ],
)
def test_other_house_styles(notes, text, topic, decided):
    notes.write({"minutes.md": text})
    assert [(each.text, each.date) for each in notes.api.decisions(topic)] == [(decided, "2026-03-04")]


def test_an_empty_list_names_the_documents_that_were_not_read(notes):
    notes.write({"minutes.txt": "Decision: hire a skip."})
    assert "`types: [md, txt]`" in notes.run("decisions", "skip").stderr
    assert "`recall init DIR`" in notes.run("decisions", "skip", "--dir", str(notes.notes)).stderr


@pytest.mark.parametrize(
    ("present", "task", "owner"),
    [
        ("Present: Alice Brown, Bo", "Buy a dehumidifier (Alice)", "Alice"),
        ("Present: Alice Brown, Bo", "Buy a dehumidifier - Bo.", "Bo"),
        ("Present: Alice Brown, Bo", "Buy a dehumidifier (urgent)", None),
        ("Present: Alice Brown, Bo", "Alice's laptop needs mending", None),
        ("出席者：田中、佐藤", "田中さん：見積もりを取る", "田中"),
        ("参会人：王伟、李娜", "李娜负责更新发布计划。", "李娜"),
        ("出席人員：陳淑芬", "請陳淑芬於月底公告。", "陳淑芬"),
        ("Asistentes: Lucía, Íñigo", "Lucía pedirá presupuestos.", "Lucía"),
    ],
)
def test_someone_present_owns_a_task_that_their_name_opens_or_closes(notes, present, task, owner):
    notes.write({"minutes.md": f"{present}\n\n- [ ] {task}"})
    assert [each.owner for each in notes.api.tasks() if each.text == task] == [owner]


def test_an_empty_list_tells_no_match_from_nothing_marked(notes):
    assert "No task matches" in notes.run("tasks", "--owner", "Nobody").stdout


def test_a_due_date_with_a_slash_is_read_only_where_its_order_is_certain(notes):
    notes.write({"2026-02-05.md": "- [ ] 契約書を確認する（3/4まで）\n- [ ] Check the lease by 3/4"})
    assert [each.due for each in notes.api.tasks() if "3/4" in each.text] == ["2026-03-04", None]


def test_a_bare_approval_is_listed_with_its_motion(notes):
    notes.write({"2026-03-04.md": "Motion: repaint the hall.\n\nResolved: carried.\n\nDecision: none yet, we wait."})
    shown = notes.run("decisions", "--path", "2026-03-04.md").stdout
    assert "repaint the hall: carried." in shown
    assert "none yet" not in shown
