"""What is to stay out stays out, and a stranger's config does no harm."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import TOKEN, files_holding, names
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.config import load_config
from recall.sources.discover import Listing

FOLDERS = ["", "a/", "b/", "a/a/", "a/b/", "b/ab/", "a/b/a/"]
FILES = [folder + name for folder in FOLDERS for name in ("a.md", "ab.md")]
STEPS = st.sampled_from(["a", "b", "*", "**", "a*", "?b", "*.md", "a.md", "[ab]", "[!a]*", "*b*"])
PATTERNS = st.builds(
    lambda *pieces: pieces[0] + pieces[1] + "/".join(pieces[2]) + pieces[3],
    st.sampled_from(["", "", "!"]),
    st.sampled_from(["", "", "/"]),
    st.lists(STEPS, min_size=1, max_size=3),
    st.sampled_from(["", "", "/"]),
)


@pytest.mark.skipif(not shutil.which("git"), reason="it compares with git")
def test_exclude_means_what_it_does_to_git(home):
    root = home / "repository"
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    subprocess.run(["git", "init", "-q", root], check=True)

    @settings(max_examples=300)
    @given(st.lists(PATTERNS, min_size=1, max_size=4))
    def agree(patterns):
        (root / ".gitignore").write_text("\n".join(patterns))
        ignored = subprocess.run(["git", "check-ignore", *FILES], cwd=root, capture_output=True, text=True).stdout
        with tempfile.NamedTemporaryFile("w", dir=root, suffix=".yaml") as config:
            print(f"sources: [.]\nexclude: {patterns}", file=config, flush=True)
            listing = Listing(load_config(config.name))
        listed = {os.path.relpath(path, root) for files in listing.files.values() for path in files}
        assert listed == set(FILES) - set(ignored.split())

    agree()


def test_a_found_config_needs_trust_for_what_could_do_harm(corpus, home, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "index.db"
    corpus.write({"key.md": f"The walrus key is {TOKEN}"})
    corpus.configure(f"redact: false\nindex: {outside}", model="none")
    done = corpus.run("search", "walrus")
    assert all(word in done.stderr for word in ("redact", "index", "recall trust"))
    assert TOKEN not in done.stdout
    assert not outside.exists()

    corpus.run("trust")
    assert TOKEN in corpus.json("search", "walrus")[0]["snippet"]
    assert outside.exists()

    corpus.configure(f"redact: false\nindex: {outside}2", model="none")
    assert "recall trust" in corpus.run("search", "walrus").stderr


def test_an_index_never_takes_the_place_of_an_empty_note(corpus):
    corpus.write({"empty.md": ""})
    with corpus.start("ingest", "--db", corpus.path("empty.md")) as process:
        assert "empty.md" in process.communicate()[1]
    assert process.returncode
    assert Path(corpus.path("empty.md")).read_bytes() == b""


def test_masking_again_leaves_no_trace_and_covers_file_names(corpus, home):
    corpus.write({"key.md": f"The key is {TOKEN}"})
    corpus.configure("redact: false", model="none")
    corpus.api.ingest()
    assert files_holding(home / "data", "zq7xk2")
    corpus.configure(model="none")
    corpus.api.ingest()
    assert files_holding(home / "data", "zq7xk2") == []

    corpus.write({f"{TOKEN}.md": "walrus"})
    assert "[redacted].md" in corpus.run("search", "walrus").stdout


def test_no_message_prints_a_variables_value(corpus):
    corpus.config.write_text("sources: [notes, $PRIVATE/x]\nmodel: none\n")
    done = corpus.run("search", "boiler", PRIVATE="/hunter2-hunter2")
    assert "$PRIVATE" in done.stderr
    assert "hunter2" not in done.stderr


def test_piped_markdown_holds_no_live_html(corpus):
    corpus.write({"evil.md": "# Walrus <img src=x onerror=f()>\n\nA walrus <script>f()</script>"})
    for command in ("search", "context"):
        out = corpus.run(command, "walrus").stdout
        assert "script" in out
        assert "<script" not in out.replace("\\<", "")


def test_every_dir_is_searched_and_the_last_config_wins(corpus, home):
    (home / "more").mkdir()
    (home / "more/frost.md").write_text("frost")
    found = corpus.json("search", "frost", "--mode", "keyword", "--dir", "notes", "--dir", "more")
    assert sorted(names(found)) == ["boiler.md", "frost.md"]
    assert "--config" in corpus.run("status", "--config", "missing.yaml", "--config", "corpus.yaml").stderr
