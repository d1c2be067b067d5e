"""The command line as a process: streams, formats, exit statuses and terminals."""

import json
import os
import pty
import re
import signal
import subprocess
from contextlib import suppress

import pytest
from conftest import RECALL, names
from hypothesis import given
from hypothesis import strategies as st

from recall.cli import commands, typer_app
from recall.cli.parser import parse_fast

KEYWORD = ("--mode", "keyword")


def on_a_terminal(*arguments, **environment):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80"} | environment
    with subprocess.Popen([RECALL, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_json_fields(sample):
    hit = sample.json("search", "why", "Postgres", "seat")[0]
    assert set(hit) >= {
        "score", "weak", "score_breakdown", "ranks", "path", "line", "end_line", "citation", "slug", "title", "section",
        "date", "date_source", "kind", "scope", "status", "tags", "snippet", "frontmatter", "decay_state",
    }  # fmt: skip
    assert set(sample.json("ingest")) >= {"added", "updated", "removed", "unchanged", "embedded", "pending", "warnings"}
    assert set(sample.json("status")) >= {"notes", "passages", "pending", "model", "index", "sources"}
    assert "score" not in sample.json("recent")[0]
    assert set(sample.json("kg", "entities")[0]) == {"name", "notes"}


def test_formats(corpus):
    def printed(form):
        return corpus.run("search", "scarf batter", *KEYWORD, "--format", form).stdout

    assert [json.loads(line) for line in printed("jsonl").splitlines()] == json.loads(printed("json"))
    assert printed("paths").splitlines() == [hit["path"] for hit in json.loads(printed("json"))]
    assert re.search(r"knitting\.md:3` · modified \d{4}-\d\d-\d\d · note", printed("markdown"))
    nothing = corpus.run("search", "zzz", *KEYWORD, "--json")
    assert (nothing.stdout, "zzz" in nothing.stderr) == ("[]\n", True)


def test_stdin_gives_one_line_for_each_query(corpus):
    done = corpus.run("search", "-", *KEYWORD, "--json", stdin=f"scarf\n\n{'x' * 20_000}\nbatter\r\n", status=2)
    assert [names(json.loads(line)) for line in done.stdout.splitlines()] == [["knitting.md"], [], [], ["pancakes.md"]]


def test_each_query_on_stdin_sees_the_edits_before_it(corpus):
    with corpus.start("search", "-", *KEYWORD, "--format", "jsonl") as process:
        for word in ("heron", "otter"):
            corpus.write({"a.md": word})
            print(word, file=process.stdin, flush=True)
            hit = json.loads(process.stdout.readline())
            assert (hit["query"], hit["snippet"]) == (word, word)


def test_words_that_start_with_a_dash(corpus):
    assert names(corpus.json("search", "scarf", "batter", "-knitting", "-n5", *KEYWORD)) == ["pancakes.md"]
    assert names(corpus.json("search", "--force the scarf", *KEYWORD)) == ["knitting.md"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("search", "x", "--since", "soon"), "2026-03-04"),
        (("search", "x", "--where", "owner"), "KEY=VALUE"),
        (("search", "x", "--tpo", "3"), "--top"),
        (("search", "x", "--dir", "nowhere"), "nowhere"),
        (("serch",), "search"),
    ],
)
def test_bad_usage_exits_2(corpus, arguments, advice):
    assert advice in corpus.run(*arguments, status=2).stderr


def test_ingest_is_silent_under_cron_and_draws_a_bar_on_a_terminal(corpus):
    corpus.write({f"{n}.md": f"On day {n} the keeper wound the clock. " * 6 for n in range(450)})
    assert re.search(r"Embedding.*passages/s.*ETA", on_a_terminal("ingest"))
    done = corpus.run("ingest")
    assert done.stdout + done.stderr == ""
    assert "no changes" in on_a_terminal("ingest")
    assert corpus.run("ingest", "--query", "keeper").stdout.count("\n## ") == 4


def test_a_terminal_gets_highlights_unless_no_color(corpus):
    assert "\x1b[1;33mscarf\x1b[0m" in on_a_terminal("search", "scarf", *KEYWORD)
    assert "\x1b" not in on_a_terminal("search", "scarf", *KEYWORD, NO_COLOR="1")


def test_text_from_notes_cannot_drive_a_terminal(corpus):
    corpus.write(
        {"a\x1b[2J\x9b.md": '---\ntitle: "x\\e[2J"\n---\nwalrus \x1b]0;owned\x07 [/red] [[link]] :smile: 東京'}
    )
    for arguments in (("search", "walrus", *KEYWORD), ("recent",), ("show", "a\\x1b[2J\\u009b.md"), ("kg", "entities")):
        for form in ("markdown", "json"):
            assert not re.search("[\x07\x1b\x9b]", on_a_terminal(*arguments, "--format", form, NO_COLOR="1"))
    assert "[/red] [[link]] :smile: 東京" in corpus.run("search", "walrus", *KEYWORD, PYTHONIOENCODING="ascii").stdout


def test_an_ascii_locale_changes_nothing(corpus):
    corpus.write({"reunión.md": "jamón"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert corpus.json("search", "jamón", *KEYWORD, **ascii_only)[0]["title"] == "reunión"


def test_a_closed_pipe_is_quiet(corpus):
    with corpus.start("search", "scarf", *KEYWORD) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_ctrl_c_exits_130(corpus):
    with corpus.start("ingest", "--watch", "--no-embed") as process:
        assert "3 added" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert (process.wait(60), process.stderr.read()) == (130, "")
        finally:
            process.kill()


def test_a_ctrl_c_that_python_wrapped_still_ends_a_watch(corpus, monkeypatch):
    def interrupted(*roots, **options):
        raise RuntimeError("Error calling __set_name__") from KeyboardInterrupt()

    monkeypatch.setattr("watchfiles.watch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        list(corpus.api.watch(embed=False))


def test_help_version_and_completion(corpus):
    assert re.fullmatch(r"recall \d+\.\d+\.\d+\n", corpus.run("--version").stdout)
    assert "--no-dedupe" in corpus.run("search", "--help-all").stdout
    assert "--no-dedupe" not in corpus.run("search", "-h").stdout
    assert corpus.run(_RECALL_COMPLETE="complete_bash", COMP_WORDS="recall sea", COMP_CWORD="1").stdout == "search\n"


def test_mermaid_escapes_names(corpus):
    corpus.write({"a.md": '# Say "hi" <b>\n\nAbout [[Ana]].'})
    graph = corpus.run("kg", "subgraph", "Ana", "--format", "mermaid").stdout
    assert graph == 'graph LR\n  n0(["Ana"])\n  n1["Say #34;hi#34;"]\n  n1 -->|"links to"| n0\n'


@pytest.mark.parametrize(
    "line",
    [
        "search a b -n 3 --json --mode keyword --kind x --type y --no-rerank --min-score 0.5 --dir /tmp",
        "search - --limit 2 --top 4 --rerank --low-score-threshold -1 --format paths --since 7d --read-only",
        "show a.md:3 --no-refresh",
        "ingest -q --query x --no-embed",
        "recent --days 3 --where a=b --where c=d",
    ],
)
def test_the_fast_parser_agrees_with_typer(line):
    name, *words = line.split()
    parameters = commands.load(name)[1]
    by_typer = {}
    typer_app.build({name: (lambda **values: by_typer.update(values), parameters)}, shows_all=True)(
        [name, *words], standalone_mode=False
    )
    assert parse_fast(words, parameters) == by_typer
    for unusual in ("--help", "--top=3", "--nonsense", "--config"):
        assert parse_fast([*words, unusual], parameters) is None


OPTION_WORDS = [
    "a", "b c", "-", "-n 3", "--top 4", "--limit x", "--json", "--mode keyword", "--mode other", "--kind x", "--type y",
    "--rerank", "--no-rerank", "--min-score 0.5", "--since 7d", "--where a=b", "--format paths", "--top=3", "--tag",
]  # fmt: skip


@given(st.sampled_from(["search", "ask", "context", "recent"]), st.lists(st.sampled_from(OPTION_WORDS), max_size=6))
def test_whatever_the_fast_parser_accepts_typer_reads_alike(name, pieces):
    words = " ".join(pieces).split()
    parameters = commands.load(name)[1]
    fast = parse_fast(words, parameters)
    if fast is not None:
        by_typer = {}
        app = typer_app.build({name: (lambda **values: by_typer.update(values), parameters)}, shows_all=True)
        app([name, *words], standalone_mode=False)
        assert fast == by_typer


def test_a_briefing_is_wrapped_in_a_terminal_with_short_paths(sample):
    shown = on_a_terminal("context", "--project", "ferry-app", NO_COLOR="1")
    assert "`notes/decisions/2026-05-15-solid.md:13`" in shown
    assert max(map(len, shown.splitlines())) <= 80
