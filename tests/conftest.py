"""Every test gets a home of its own. Only the models are shared, on disk and loaded."""

import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from recall import Filters, Recall
from recall.config import Source
from recall.models import download, warm
from recall.models.catalog import CATALOG
from recall.parsing.note import parse_note
from recall.parsing.records import NoteFile
from recall.reporting import Progress

ROOT = Path(__file__).resolve().parents[1]
RECALL = os.environ.get("RECALL_UNDER_TEST") or str(Path(sys.executable).with_name("recall"))
CACHE = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # of the models
OUTSIDE_SETTINGS = (
    "RECALL_", "MEMORIES_", "VOYAGE_", "OPENAI_", "CLAUDE", "CODEX", "GEMINI", "ANTHROPIC_",
    "OPENROUTER_", "OLLAMA_", "COPILOT", "CURSOR",
    "NO_COLOR", "VISUAL", "EDITOR"
)  # fmt: skip
COMMAND_SETTINGS = {"RECALL_KEEP_WARM": "60"}
TOKEN = "ghp_" + "zq7Xk2" * 6
BACKGROUND = {
    "home/boiler.md": "# Boiler\n\nBleed the radiators before the first frost and check the pressure gauge.",
    "home/pancakes.md": "# Pancakes\n\nWhisk two eggs into the flour, then rest the batter for an hour.",
    "home/knitting.md": "# Knitting\n\nCast on ninety stitches for the scarf and switch wool every tenth row.",
}

pytest_plugins = ["browser", "scripted_llm"]

# A shell starts a background job with SIGINT ignored, which the processes under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@contextmanager
def socket_folder():
    """A place for the processes that keep models loaded. They end with it."""
    folder = tempfile.mkdtemp(prefix="rt", dir="/tmp")  # tmp_path is too long for a socket's name
    yield folder
    with mock.patch.dict(os.environ, XDG_RUNTIME_DIR=folder):
        Recall.stop()
    shutil.rmtree(folder)


@pytest.fixture
def sockets():
    with socket_folder() as folder:
        yield folder


@pytest.fixture(scope="session")
def sockets_of_commands():
    """Commands share their warm models from test to test, as a person's commands do."""
    with socket_folder() as folder:
        yield folder


@pytest.fixture(scope="session", autouse=True)
def downloaded_models():
    """Hooks, MCP tools and searches wait for no large download, so their tests would depend on what ran before."""
    for entry in CATALOG.values():
        if not download.cached(entry.repo, [entry.weights]):
            download.download(entry.repo, [entry.weights], None, Progress())


@pytest.fixture(scope="session", autouse=True)
def loaded_models():
    """The catalogue's models are loaded once, and embed each text once. That is most of a test's time."""
    load, loaded = warm.load_in_process, {}
    shared = {*CATALOG, *(entry.repo for entry in CATALOG.values())}

    def load_once(kind, name, *options):
        if name not in shared:
            return load(kind, name, *options)
        if name not in loaded:
            model = loaded[name] = load(kind, name, *options)
            if kind == "embedder":
                model._pooled = functools.cache(model._pooled)
        return loaded[name]

    with mock.patch.object(warm, "load_in_process", load_once):
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, sockets, sockets_of_commands):
    for name in list(os.environ):
        if name.startswith(OUTSIDE_SETTINGS):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", CACHE)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("XDG_RUNTIME_DIR", sockets)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("RECALL_KEEP_WARM", "0")
    monkeypatch.setitem(COMMAND_SETTINGS, "XDG_RUNTIME_DIR", sockets_of_commands)
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


class Corpus:
    """A folder of notes with a config beside it."""

    def __init__(self, home):
        self.home = home
        self.notes = home / "notes"
        self.config = home / "corpus.yaml"
        self.notes.mkdir(parents=True, exist_ok=True)
        self.configure()

    def configure(self, extra="", model="english"):
        self.config.write_text(f"sources:\n  - paths: [notes]\nmodel: {model}\n{extra}\n")

    def write(self, files):
        for name, content in files.items():
            path = self.notes / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def path(self, name):
        return str(self.notes / name)

    @property
    def api(self):
        return Recall(self.config)

    def search(self, query, filters=None, **options):
        return self.api.search(query, Filters(**(filters or {})), **options)

    def keyword(self, query, **filters):
        return self.search(query, filters, mode="keyword")

    def start(self, *arguments, **environment):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = os.environ | COMMAND_SETTINGS | environment
        return subprocess.Popen([RECALL, *arguments], env=environment, encoding="utf-8", **pipes)

    def run(self, *arguments, status=0, stdin="", **environment):
        with self.start(*arguments, **environment) as process:
            try:
                out, err = process.communicate(stdin, timeout=120)
            finally:
                process.kill()
        assert "Traceback" not in err
        assert process.returncode == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json(self, *arguments, **how):
        return json.loads(self.run(*arguments, "--json", **how).stdout)


@pytest.fixture
def corpus(home):
    made = Corpus(home)
    made.write(BACKGROUND)
    return made


@pytest.fixture
def remembering(corpus):
    """With a memory folder."""
    corpus.configure("memory: memory")
    corpus.run("trust")
    corpus.memory = corpus.home / "memory"
    return corpus


@pytest.fixture
def sample(home):
    """The sample notes, copied so that a test may edit them."""
    shutil.copytree(ROOT / "examples/notes", home / "notes")
    return Corpus(home)


def note(body, **frontmatter):
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in frontmatter.items()) + f"---\n{body}\n"


def parsed(text, name="a.md"):
    source = Source("/notes", "/notes", None, None)
    return parse_note(NoteFile(f"/notes/{name}", source, text, 1_700_000_000), None)


def names(found):
    return [Path(each["path"] if isinstance(each, dict) else each.path).name for each in found]


def codes(found):
    return [notice.code for notice in found.notices]


def said(found):
    return " ".join(notice.message for notice in found.notices)


def eventually(is_so, seconds=60):
    deadline = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def files_holding(folder, word):
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes().lower()]


def problems(recall):
    return [finding for finding in recall.doctor() if finding.level == "problem"]
