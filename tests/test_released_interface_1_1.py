"""A program written against what release 1.1 added. It stays as it is."""

import json
from dataclasses import asdict, replace

import recall

QUOTE = "path line end_line citation title section date date_source status amended_by text"


def has(record, fields):
    return set(fields.split()) <= set(record)


def test_commands_and_their_fields(remembering):
    run, as_json = remembering.run, remembering.json
    kept = as_json(
        "remember", "The gangway is painted in May.", "--kind", "decision", "--project", "pier", "--tag", "x"
    )
    assert has(kept, "path created similar")
    context = as_json("context", "when is the gangway painted", "--tokens", "300")
    assert has(context, "text passages weak")
    assert has(context["passages"][0], QUOTE)
    assert "gangway" in run("context", "--project", "pier").stdout
    assert has(as_json("ask", "when is the gangway painted", "--top", "1")[0], "answer answers citation column")
    assert has(as_json("related", "boiler", "--not-kind", "session")[0], "score citation")
    assert as_json("tags") == [{"name": "x", "notes": 1}]
    assert has(as_json("show", "boiler", "--outline")[0], "level text line")
    assert run("search", "gang.ay", "--mode", "literal", "--regex", "--format", "vimgrep").stdout.startswith(
        kept["path"]
    )
    assert has(as_json("import"), "added updated unchanged skipped warnings")
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": "/src/pier"})
    assert (
        "gangway"
        in json.loads(run("hook", "--config", "corpus.yaml", stdin=event).stdout)["hookSpecificOutput"][
            "additionalContext"
        ]
    )
    assert has(as_json("forget", kept["path"]), "path removed")


def test_the_python_api(remembering):
    with recall.Recall(remembering.config) as notes:
        kept = notes.remember("The gangway is painted in May.", kind="decision", tags=["pier"])
        assert (kept.created, kept.similar) == (True, [])
        (answer,) = notes.ask("when is the gangway painted", recall.Filters(not_tag="x"), top=1, record=False)
        assert isinstance(answer, recall.Answer)
        assert (answer.path, answer.answers) == (kept.path, True)
        assert asdict(replace(answer, score=1))["score"] == 1
        assert notes.context("gangway", tokens=200).to_dict()["passages"][0]["path"] == kept.path
        assert [(tag.name, tag.notes) for tag in notes.tags()] == [("pier", 1)]
        assert notes.backlinks("boiler") == []
        assert notes.memory == remembering.memory
        assert notes.masks_credentials
        assert notes.install("codex", dry_run=True).agent == "codex"
        assert recall.Recall.uninstall("codex").changes == []
        assert notes.import_conversations().added == 0
        assert notes.forget(kept.path) == [kept.path]
