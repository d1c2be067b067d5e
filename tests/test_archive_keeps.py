"""The archive keeps all that was said, and nothing that was forgotten."""

import json
import random
import re
import shutil
import tomllib

import pytest
from conftest import TOKEN, codes, files_holding
from transcripts import TALK, claude, write_lines

from recall import ConfigError, Recall
from recall.memory.folder import with_digest, without_digest


@pytest.fixture
def archive(remembering):
    remembering.configure("memory: memory", model="none")
    remembering.take = lambda: remembering.api.import_conversations([remembering.home / "in"])
    remembering.written = lambda: sorted(remembering.memory.rglob("*.md"))
    remembering.text = lambda: "".join(path.read_text() for path in remembering.written())
    return remembering


@pytest.mark.parametrize("seed", range(12))
def test_any_interleaving_keeps_what_was_said_and_not_what_was_forgotten(archive, home, seed):
    chance = random.Random(seed)
    sessions, forgotten = {}, set()

    def grow(name):
        messages = sessions.setdefault(name, [])
        when = f"2026-03-04T12:{int(name[1:]):02}:00Z"
        messages += [("user", "Carry on.", when), ("assistant", f"Word {name}x{len(messages)}x.", when)]
        claude(home / "in", messages, session=name)

    grow("s0")
    for step in range(1, 16):
        action = chance.choice(["start", "grow", "grow", "fork", "import", "edit", "rename", "forget"])
        name = chance.choice(sorted(sessions))
        if action in ("start", "fork"):
            sessions[f"s{step}"] = list(sessions[name]) if action == "fork" else []
            grow(f"s{step}")
        elif action == "grow":
            grow(name)
        else:
            archive.take()
        its_notes = [path for path in archive.written() if f'session_id: "{name}"' in path.read_text()]
        if its_notes and action == "edit":
            its_notes[-1].write_text(its_notes[-1].read_text().replace("kind:", f"step{step}: x\nkind:", 1).rstrip())
        elif its_notes and action == "rename":
            its_notes[0].rename(its_notes[0].with_name(f"Renamed {step}.md"))
        elif its_notes and action == "forget":
            for path in its_notes:  # one that was renamed and edited has to be named
                if path.exists():
                    archive.api.forget(str(path))
            forgotten.add(name)
    archive.take()

    gone = {text for name in forgotten for _, text, _ in sessions[name]}
    for name, messages in sessions.items():
        kept = "".join(text for path in archive.written() if f'session_id: "{name}"' in (text := path.read_text()))
        if name in forgotten:
            assert kept == ""
        else:
            own = [text for role, text, _ in messages if role == "assistant" and text not in gone]
            assert [kept.count(text) for text in own] == [1] * len(own)


def test_forgetting_takes_nothing_from_a_conversation_that_only_opens_alike(archive, home):
    claude(home / "in")
    archive.take()
    archive.api.forget(str(archive.written()[0]))
    claude(home / "in", [(*message, "2026-05-01T09:00:00Z") for message in TALK], session="later")
    archive.take()
    assert [text for _, text in TALK if text not in archive.text()] == []


def test_forget_names_a_fork_that_was_imported_before(archive, home):
    claude(home / "in")
    archive.take()
    (first,) = archive.written()
    claude(home / "in", [*TALK, ("user", "And the gangway?")], session="fork")
    archive.take()
    assert codes(archive.api.forget(str(first))) == ["fork"]


def test_what_was_forgotten_does_not_come_back_by_a_sync_or_a_lost_folder(archive, home):
    claude(home / "in")
    archive.take()
    (note,) = archive.written()
    text = note.read_text()
    archive.api.forget(str(note))
    note.with_suffix(".sync-conflict-1.md").write_text(text)
    archive.take()
    assert archive.written() == []
    shutil.rmtree(archive.memory)
    archive.take()
    assert archive.written() == []


def test_a_successor_does_not_spell_out_a_forgotten_note(archive):
    old = archive.api.remember("Marta has a walrus.").path
    archive.api.remember("Marta has no pets.", supersedes=old)
    archive.api.forget(old)
    assert files_holding(archive.memory, "walrus") == []


def test_a_note_that_lacks_words_is_written_anew_only_if_nothing_is_lost(archive, home):
    talk = [
        ("user", "Set network_test_connection_timeout_ms to 5."),
        ("user", "Really."),
        ("assistant", f"Use {TOKEN}."),
    ]
    claude(home / "in", talk)
    archive.take()
    (note,) = archive.written()
    whole = note.read_text()
    heading, mark, body = without_digest(whole).partition("**You:**")
    older = heading + mark + re.sub(r"rk_test_\w+", "[redacted]", body).replace("\n**You:** Really.\n", "")
    for held, expected in ((older, whole), (f"{older}\n**You:** Only here.\n", "Only here")):
        note.write_text(with_digest(held))
        (archive.memory / ".recall/imported.json").unlink()
        archive.take()
        assert expected in note.read_text()
        assert (note.read_text().count("Really."), note.read_text().count("**You:** Set")) == (1, 1)


def test_what_the_person_decided_at_a_tool_call_is_kept(archive, home):
    def result(content, structured, **more):
        block = {"type": "tool_result", "content": content, **more}
        return {"type": "user", "message": {"content": [block]}, "toolUseResult": structured}

    refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nOnly pnpm."
    records = [
        result("User has answered.", {"answers": {"Take cheques?": "Only from the museum"}}),
        result(refusal, "Error", is_error=True),
        result("User has approved your plan.", {"plan": "Keep prices in cents."}),
        result("A file that says the user said: quince", {}),
    ]
    write_lines(home / "in/one.jsonl", records)
    archive.take()
    assert re.search(r"(?s)cheques.*You:\*\* Only from the museum.*You:\*\* Only pnpm.*in cents", archive.text())
    assert "quince" not in archive.text()


def test_an_ignored_project_stays_off_the_disk_until_it_is_not(archive, home):
    archive.configure(f"memory: memory\nignore_projects: [Diary, {home}/clients]", model="none")
    for number, folder in enumerate(("diary", "clients/acme", "clients-guide")):
        claude(home / "in", session=f"s{number}", cwd=str(home / folder))
    assert (archive.take().skipped, len(archive.written())) == (2, 1)
    archive.configure("memory: memory", model="none")
    assert archive.take().added == 2


def test_an_export_is_read_past_half_an_emoji_and_a_long_number(archive, home):
    chats = [
        {"uuid": text, "n": 10**30, "chat_messages": [{"sender": "human", "text": text}]} for text in ("\ude00 a", "b")
    ]
    (home / "in").mkdir()
    (home / "in/conversations.json").write_text(json.dumps(chats))
    assert archive.take().added == 2


@pytest.mark.parametrize(
    ("agent", "name", "text", "parse"),
    [
        (
            "codex",
            ".codex/config.toml",
            'mcp_servers.docs.command = "x"\nsandbox_mode = "read-only" # mine\n',
            tomllib.loads,
        ),
        (
            "gemini",
            ".gemini/settings.json",
            '{"hooks": {"SessionStart": [\n // mine\n {"hooks": [{"command": "recall hook && backup"}]}\n]}}',
            lambda text: json.loads(text.replace("// mine", "")),
        ),
    ],
)
def test_install_and_uninstall_change_nothing_else(archive, home, agent, name, text, parse):
    file = home / "user" / name
    skill = file.parent / "skills/recall/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: recall\n---\nMy own.\n")
    file.write_text(text)
    archive.api.install(agent)
    assert "mcp" in json.dumps(parse(file.read_text()))
    assert parse(text).keys() <= parse(file.read_text()).keys()
    Recall.uninstall(agent)
    assert parse(file.read_text()) == parse(text)
    assert "mine" in file.read_text()
    assert "My own" in skill.read_text()


def test_an_installed_agent_does_not_obey_a_config_that_changed_since_it_was_trusted(archive):
    archive.api.install("claude")
    assert Recall(archive.config, for_agent=True).memory == archive.memory
    archive.configure("memory: loot")
    with pytest.raises(ConfigError, match="recall trust"):
        Recall(archive.config, for_agent=True).remember("A secret.")
    assert archive.api.memory.name == "loot"  # a --config that a person types needs no trust


def test_what_the_user_took_out_of_a_note_stays_out_and_the_rest_goes_on(archive, home):
    talk = [*TALK, ("user", "Carry on."), ("user", "The word is walrus.")]
    claude(home / "in", talk)
    archive.take()
    (note,) = archive.written()
    note.write_text(note.read_text().replace("**You:** The word is walrus.", ""))
    claude(home / "in", talk)
    assert archive.take().unchanged == 1
    claude(home / "in", [*TALK, ("user", "A branch."), ("user", "Carry on.")])
    archive.take()
    assert ("walrus" in archive.text(), "A branch." in archive.text()) == (False, True)


def test_a_fork_brings_nothing_back_after_an_edit_or_a_journey(archive, home):
    claude(home / "in")
    archive.run("import", "in", "--config", str(archive.config), TZ="JST-9")
    (note,) = archive.written()
    note.write_text(note.read_text().replace("refund", "other"))
    archive.run("forget", str(note), "--config", str(archive.config), TZ="UTC")
    claude(home / "in", [*TALK, ("user", "And the gangway?")], session="fork")
    archive.take()
    assert ("refund" in archive.text(), "gangway" in archive.text()) == (False, True)


def test_forget_keeps_a_copy_that_became_the_users_own(archive, home):
    claude(home / "in")
    archive.take()
    (note,) = archive.written()
    (essay := archive.memory / "essay.md").write_text(note.read_text() + "\nMy own thoughts.\n")
    assert codes(archive.api.forget(str(note))) == ["fork"]
    archive.take()
    assert archive.written() == [essay]
