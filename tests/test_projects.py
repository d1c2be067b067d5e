"""A project is its repository, and can be left out or forgotten as a whole."""

import subprocess

import pytest
from conftest import files_holding
from transcripts import claude

from recall import Filters


def git(folder, *arguments):
    person = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
    subprocess.run(["git", *person, "-C", str(folder), *arguments], check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", str(folder))
    return folder


@pytest.fixture
def archive(remembering, home):
    def talk_in(folder, words):
        transcript = claude(home / "in", [("user", words)], session=str(len(words)), cwd=str(folder))
        remembering.api.import_conversations([transcript])

    def briefing_in(folder):
        return remembering.api.hook({"hook_event_name": "SessionStart", "session_id": "now", "cwd": str(folder)})

    remembering.configure("memory: memory", model="none")
    remembering.talk_in, remembering.briefing_in = talk_in, briefing_in
    return remembering


def test_a_clone_a_work_tree_and_a_subfolder_are_one_project(archive, home):
    ferry = repository(home / "code/ferry")
    git(home, "clone", str(ferry), "copy")
    git(ferry, "worktree", "add", str(home / "branch"))
    (ferry / "src").mkdir()
    archive.talk_in(ferry / "src", "Paint the gangway")
    for folder in (ferry, home / "copy", home / "branch"):
        assert "gangway" in archive.briefing_in(folder)


def test_two_repositories_of_one_name_are_two_projects(archive, home):
    ours, theirs = repository(home / "ours/api"), repository(home / "theirs/api")
    archive.talk_in(ours, "Paint the gangway")
    archive.talk_in(theirs, "Count the lifejackets")
    assert ("gangway" in archive.briefing_in(ours), "lifejackets" in archive.briefing_in(ours)) == (True, False)
    assert len(archive.api.recent(Filters(project="api"))) == 2


def test_forgetting_a_project_asks_first_and_spares_the_others(archive, home):
    archive.talk_in("/code/ferry", "Paint the gangway")
    archive.talk_in("/code/shop", "Count the lifejackets")
    archive.api.remember("The gangway is red.", project="ferry")
    archive.run("forget", "--project", "ferry", "--config", str(archive.config), status=2)
    assert len(archive.keyword("gangway")) == 2
    archive.run("forget", "--project", "ferry", "--yes", "--config", str(archive.config))
    archive.api.import_conversations([home / "in"])
    assert files_holding(archive.memory, "gangway") + files_holding(home / "data", "the gangway") == []
    assert len(archive.keyword("lifejackets")) == 1
