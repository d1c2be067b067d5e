"""What release 1.1 kept beside its index still works. `released/record_home.py` wrote the files."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest
import transcripts
from conftest import RECALL, ROOT, files_holding, problems
from released import record_home as recorded

from recall import Filters, Recall

STORED = ROOT / "tests/released/home-1.1"


@pytest.fixture
def user(home, monkeypatch):
    """A copy of that home folder, as if it had been written here. No note is touched."""
    user = home / "released"
    shutil.copytree(STORED, user)
    for file in user.rglob("*"):
        if file.suffix in (".json", ".toml", ".yaml") and file.parent.name != "team":
            file.write_text(file.read_text().replace(str(recorded.HOME), str(user)))
    (user / "bin").mkdir()
    (user / "bin/recall").symlink_to(RECALL)
    with monkeypatch.context() as patch:
        for name, value in recorded.environment(user).items():
            patch.setenv(name, value)
        time.tzset()
        # A corpus's own folder is named for the path of its config.
        (installed,) = user.glob("data/recall/*/agents.json")
        installed.parent.rename(Path(Recall().status().index).parent)
        yield user
    time.tzset()


def found(word):
    return Recall().search(word, mode="keyword")


def test_every_note_is_there(user):
    recall = Recall()
    assert len(recall.recent(Filters(kind="session"))) == 3
    assert (found("rolls")[0].date, found("rolls")[0].scope) == ("2026-03-05", "ferry")
    current = found("Tuesdays")[0]
    assert (current.snippet, len(current.replaces)) == (recorded.NEW_DECISION, 1)
    briefing = recall.context(filters=Filters(project="ferry")).text
    assert recorded.PREFERENCE in briefing
    assert recorded.NEW_DECISION in briefing
    assert recorded.OLD_DECISION not in briefing


def test_an_import_adds_no_twin_and_nothing_that_was_forgotten(user):
    before = sorted(user.glob("memory/**/*.md"))
    fork = [*recorded.FORGOTTEN, ("user", "Now the gangway.")]
    report = Recall().import_conversations()
    assert (report.added, report.warnings) == (0, [])
    assert sorted(user.glob("memory/**/*.md")) == before

    transcripts.claude(user / "claude/projects/ferry", fork, session="forgotten-fork")
    assert Recall().import_conversations().added == 1
    assert files_holding(user / "memory", "marmalade") == []


def test_a_conversation_goes_on_in_its_note(user):
    path = found("thermal")[0].path
    later = ("user", "The walrus logo goes on top.", "2026-03-06T08:00:00Z")
    transcripts.claude(user / "claude/projects/ferry", [*recorded.KEPT, later], session="kept")
    Recall().import_conversations()
    assert [(hit.path, hit.date) for hit in found("walrus")] == [(path, "2026-03-06")]
    assert Path(path).read_text().count("ink runs in the rain") == 1


def test_its_notes_are_known_as_recalls_own(user):
    recall = Recall()
    assert not recall.remember(recorded.PREFERENCE, kind="preference").created
    for word in ("thermal", "dates"):
        recall.forget(found(word)[0].path)
    recall.import_conversations()
    assert found("thermal") == found("dates") == []


def test_a_trusted_config_stays_trusted_until_it_changes(user, monkeypatch):
    monkeypatch.chdir(user / "team")
    status = Recall().status()
    assert status.memory == str(recorded.HOME / "team-memory")
    assert (status.model, Recall().masks_credentials) == ("openai:small", False)

    Path("corpus.yaml").write_text(recorded.FOUND_CONFIG.replace("small", "large"))
    assert (Recall().memory, Recall().masks_credentials) == (None, True)


def test_the_installed_hooks_still_answer(user):
    assert problems(Recall()) == []
    Recall().ingest()
    settings = json.loads((user / "claude/settings.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": "/code/ferry"})
    assert recorded.NEW_DECISION in subprocess.check_output(command, shell=True, input=event, text=True)


def test_uninstalling_leaves_the_persons_own_settings(user):
    for agent in ("claude", "codex", "gemini"):
        Recall().install(agent)
        Recall.uninstall(agent)
    for name, text in recorded.OWN_SETTINGS.items():
        assert (user / name).read_text().split() == text.split()
    assert list(user.rglob("SKILL.md")) == []
