"""What sessions teach: `distill` with a scripted model, the briefing, and the items in a prompt's notes."""

from pathlib import Path

import pytest
from conftest import TOKEN, files_holding, names, said
from transcripts import claude

from recall import Filters, UsageError

PNPM = "Use pnpm to install packages, never npm."
YARN = "Use yarn to install packages."


def item(says=PNPM, evidence="we only use pnpm", kind="preference", **more):
    return {"kind": kind, "says": says, "evidence": evidence, **more}


class Sessions:
    """Imports one session a day, each with the reply that the model is to give for it."""

    def __init__(self, corpus, command):
        self.corpus, self.command = corpus, command
        self.replies, self.talk = {}, {}

    def add(self, name, said, *items, answer="Done.", cwd="/code/ferry", **reply):
        talk = self.talk.setdefault(name, [])
        when = f"2026-03-{list(self.talk).index(name) + 1:02}T12:{len(talk):02}:00Z"
        talk += [("user", said, when), ("assistant", answer, when)]
        self.corpus.api.import_conversations([claude(self.corpus.home / "in", talk, session=name, cwd=cwd)])
        self.replies[said[:20]] = {"items": items, **reply}
        self.command.play(distil=self.replies)

    def distill(self, **options):
        report = self.corpus.api.distill(**options)
        return {name: count for name in ("added", "repeated", "replaced", "rejected") if (count := vars(report)[name])}

    def items(self):
        return self.corpus.api.recent(Filters(kind=["preference", "decision", "warning", "fact"]))

    def note_of(self, name):
        return self.corpus.api.recent(Filters(where=f"session_id={name}"))[0].path

    def briefing(self, project="ferry"):
        return self.corpus.api.context(None, Filters(project=project)).text


@pytest.fixture
def sessions(remembering, command):
    remembering.configure(f"memory: memory\n{command.key()}", model="none")
    return Sessions(remembering, command)


@pytest.fixture
def taught(sessions):
    sessions.add("one", "No, we only use pnpm here.", item(), title="Lock file", summary="Mended the lock file.")
    assert sessions.distill() == {"added": 1}
    return sessions


def test_an_item_quotes_its_evidence_and_leads_to_it(taught):
    (kept,) = taught.items()
    assert (kept.title, kept.kind, kept.scope, kept.date) == (PNPM, "preference", "ferry", "2026-03-01")
    text = Path(kept.path).read_text()
    assert "> No, we only use pnpm here." in text
    session = Path(taught.note_of("one"))
    line = int(text.partition(f"{session.name}#L")[2].partition(")")[0])
    assert "we only use pnpm" in session.read_text().split("\n")[line - 1]


def test_the_briefing_has_the_items_and_the_summaries_of_its_project(taught):
    assert PNPM in taught.briefing()
    assert "Lock file: Mended the lock file." in taught.briefing()
    assert "pnpm" not in taught.briefing("shop")


@pytest.mark.parametrize(
    "proposed",
    [item(evidence="always use bun"), item(evidence="I will use pnpm"), item(kind="rumour"), item(says="")],
    ids=["invented", "not the person's words", "unknown kind", "no sentence"],
)
def test_what_cannot_be_verified_is_rejected(sessions, proposed):
    sessions.add("one", "No, we only use pnpm here.", proposed, answer="I will use pnpm.")
    assert (sessions.distill(), sessions.items()) == ({"rejected": 1}, [])


def test_a_repeat_adds_its_evidence_and_ranks_first(taught):
    taught.add("two", "Keep commits small.", item("Keep commits small.", "Keep commits small"))
    taught.add("three", "Again: pnpm please!", item("Prefer pnpm.", "pnpm please", repeats=PNPM))
    assert taught.distill() == {"added": 1, "repeated": 1}
    first, second = taught.briefing().split("\n")[1:3]
    assert (PNPM in first, "2 times" in first, "commits" in second) == (True, True, True)


def test_only_the_persons_words_replace_the_persons_words(taught):
    by_the_agent = item(YARN, "yarn is quicker", kind="decision", replaces=PNPM)
    taught.add("two", "Speed up the build.", by_the_agent, answer="I think yarn is quicker.")
    assert taught.distill() == {"rejected": 1}
    taught.add("three", "We moved to yarn.", item(YARN, "We moved to yarn", replaces=PNPM))
    assert taught.distill() == {"replaced": 1}
    assert [each.title for each in taught.items()] == [YARN]


def test_an_item_that_the_person_edited_is_left_as_it_is(taught):
    path = Path(taught.items()[0].path)
    edited = path.read_text().replace("never npm", "or else bun")
    path.write_text(edited)
    taught.add("two", "We moved to yarn.", item(YARN, "We moved to yarn", replaces=PNPM))
    taught.distill()
    assert path.read_text() == edited
    assert "or else bun" in taught.briefing()


def test_a_forgotten_item_is_not_distilled_again(taught):
    taught.corpus.api.forget(taught.items()[0].path)
    taught.talk["fork"] = list(taught.talk["one"])
    taught.add("fork", "And the README?")
    taught.distill()
    assert taught.items() == []


def test_forgetting_a_session_forgets_what_rests_on_it_alone(taught):
    taught.add("two", "Again: pnpm please!", item(evidence="pnpm please", repeats=PNPM))
    taught.distill()
    taught.corpus.api.forget(taught.note_of("one"))
    assert (len(taught.items()), files_holding(taught.corpus.memory, "we only use")) == (1, [])
    taught.corpus.api.forget(taught.note_of("two"))
    assert files_holding(taught.corpus.memory, "pnpm") == []


def test_only_what_is_new_is_sent_and_no_credential(taught, command):
    assert (taught.distill(), len(command.calls)) == ({}, 1)
    taught.add("one", f"Deploy it with {TOKEN}.")
    taught.distill()
    sent = command.calls[-1]["prompt"].partition("<session>")[2]
    assert ("Deploy it" in sent, "we only use" in sent, TOKEN in sent) == (True, False, False)


def test_a_long_session_goes_in_parts_that_fit_the_model(sessions, command):
    sessions.corpus.configure(f"memory: memory\n{command.key(context=2000)}", model="none")
    talk = [("user", f"Step{number}x. " + "Mend the gangway. " * 20) for number in range(30)]
    sessions.corpus.api.import_conversations([claude(sessions.corpus.home / "in", talk)])
    sessions.distill()
    prompts = [call["prompt"] for call in command.calls]
    assert max(map(len, prompts)) < 2000 * 4
    assert ["".join(prompts).count(f"Step{number}x") for number in range(30)] == [1] * 30


def test_a_dry_run_calls_nothing_and_a_failed_run_is_taken_up_again(sessions, command):
    sessions.add("one", "No, we only use pnpm here.", item())
    sessions.add("two", "Keep commits small.", item("Keep commits small.", "Keep commits small"))
    arguments = ("distill", "--config", str(sessions.corpus.config))
    assert (sessions.corpus.json(*arguments, "--dry-run")["sessions"], command.calls) == (2, [])
    command.play(distil=sessions.replies | {"Keep commits small.": "fail"})
    report = sessions.corpus.json(*arguments, status=1)
    assert (report["added"], report["remaining"]) == (1, 1)
    command.play(distil=sessions.replies)
    report = sessions.corpus.json(*arguments)
    assert (report["sessions"], report["added"], report["remaining"]) == (1, 1, 0)


def test_a_session_that_gets_a_bad_reply_does_not_hold_up_the_next(sessions, command):
    sessions.add("one", "Look at the ferry's logs.")
    sessions.add("two", "No, we only use pnpm here.", item())
    command.play(distil=sessions.replies | {"Look at the ferry's ": "API Error: overloaded"})
    report = sessions.corpus.api.distill()
    assert (report.sessions, report.added) == (1, 1)
    assert sessions.note_of("one") in report.failure


def test_without_a_model_the_briefing_says_what_was_asked_and_how_it_ended(sessions):
    sessions.corpus.configure("memory: memory", model="none")
    sessions.add("one", "Why is the ticket printer slow?", answer="The driver polled twice a second. Fixed.")
    assert "Asked: Why is the ticket printer slow? · Ended: The driver polled" in sessions.briefing()
    assert sessions.corpus.api.distill(dry_run=True).sessions == 1
    with pytest.raises(UsageError, match="recall llm"):
        sessions.distill()


def test_an_empty_briefing_names_the_projects_that_there_are(sessions):
    sessions.add("one", "Why is the ticket printer slow?")
    assert "--project: ferry." in said(sessions.corpus.api.context(None, Filters(project="fery")))


def test_a_prompt_brings_up_the_preference_that_it_runs_against(taught):
    taught.corpus.configure("memory: memory")
    taught.corpus.api.ingest()

    def added_to(prompt):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": prompt, "cwd": "/code/ferry", "prompt": prompt}
        return taught.corpus.api.hook(event)

    assert PNPM in added_to("install the missing packages with npm")
    assert [added_to(prompt) for prompt in ("yup", "address #2", "make the logo larger")] == [""] * 3


def test_an_item_ranks_above_the_talk_that_it_came_from(taught):
    assert names(taught.corpus.keyword("pnpm"))[0] == names(taught.items())[0]


def test_the_hooks_distil_a_session_that_has_ended(sessions, command, home):
    sessions.corpus.configure(f"memory: memory\ndistill: auto\n{command.key()}", model="none")
    sessions.corpus.run("trust")
    command.play(distil={"pnpm": {"items": [item()]}})
    transcript = claude(home / "in", [("user", "No, we only use pnpm here."), ("assistant", "Done.")])
    assert sessions.corpus.api.capture(str(transcript), has_ended=True) == []
    assert [each.title for each in sessions.items()] == [PNPM]
