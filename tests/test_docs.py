"""The manual keeps up with the program."""

import inspect
import re
import runpy
import shlex

import pytest
from conftest import ROOT

from recall import Recall
from recall.config import Config

PAGES = {page.name: page.read_text() for page in (*ROOT.glob("docs/*.md"), ROOT / "README.md")}
SOURCE = "\n".join(file.read_text() for file in ROOT.glob("src/**/*.py"))


def test_the_page_of_options_is_what_the_code_declares():
    assert PAGES["options.md"] == runpy.run_path(str(ROOT / "scripts/write_options.py"))["page"]()


def test_the_examples_of_commands_run_on_the_sample_notes(sample):
    reading = PAGES["commands.md"].partition("## Set up")[0].partition("## Find notes")[2]
    examples = [shlex.split(line, comments=True) for line in re.findall(r"(?m)^recall (?!web)(.+)", reading)]
    assert len(examples) > 20
    for words in examples:
        sample.run(*words, EDITOR="true")


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("config.md", [f"| `{key}` |" for key in Config.declared_keys()]),
        ("config.md", re.findall(r'environ\.get\("((?:RECALL|MEMORIES)_(?!BINARY)\w+)"', SOURCE)),
        ("agents.md", re.findall(r"def (mem_\w+)", SOURCE)),
        ("python.md", [name for name, _ in inspect.getmembers(Recall) if not name.startswith("_")]),
        ("python.md", [f"`{code}`" for code in re.findall(r'(?:notices\.add|\bNotice)\(\s*"(\w+)"', SOURCE)]),
    ],
)
def test_names_are_documented(page, names):
    assert names
    assert [name for name in names if name not in PAGES[page]] == []


def test_links_lead_somewhere():
    for text in PAGES.values():
        for page, anchor in re.findall(r"\]\((?:docs/)?(\w+\.md)(?:#([\w-]+))?\)", text):
            headings = re.findall(r"(?m)^#+ (.+)", PAGES[page])
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readmes_example_is_what_the_sample_notes_give(corpus):
    query, shown = re.search(r'(?s)scripts/run search "(.+?)".*?```text\n(.+?)```', PAGES["README.md"]).groups()
    hit = Recall(ROOT / "corpus.yaml").search(query, top=1)[0]
    assert " ".join(hit.snippet.split()) in " ".join(shown.split())
    assert hit.citation.removeprefix(f"{ROOT}/") in shown
    assert float(re.search(rf"{hit.title}  (\S+)", shown)[1]) == pytest.approx(hit.score, abs=0.03)


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(re.search(r"(?s)```python\n(.+?)```", PAGES["python.md"])[1])
    assert "## Why" in capsys.readouterr().out
