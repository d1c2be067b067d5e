"""Local models: choosing, converting, switching, and keeping one warm."""

import os
import shutil
import signal
import time

import pytest
from conftest import codes, names, problems, said

from recall import Progress, Recall
from recall.models import download, warm
from recall.models.calibration import cosine
from recall.models.local import LocalEmbedder
from recall.models.registry import Models

SPANISH = "El fontanero vendrá el martes para arreglar la fuga que hay debajo del fregadero."
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def sockets_of_commands(sockets):
    """Each of these tests starts with no warm process."""
    return sockets


@pytest.fixture
def minilm_folder(home):
    """A model that has only safetensors weights."""
    source = download.cached(MINILM, ["model.safetensors"]) or download.download(
        MINILM, ["model.safetensors"], None, Progress()
    )
    return shutil.copytree(source, home / "minilm", ignore=shutil.ignore_patterns("onnx"))


def test_conversion_agrees_with_the_published_onnx(minilm_folder, home, monkeypatch):
    texts = ["Why did we change the hosting company?", "tar -xzf backup.tgz", "A longer passage about tides. " * 20]
    published = Models().embed("Xenova/all-MiniLM-L6-v2", texts)
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    converted = Models().embed(str(minilm_folder), texts)
    assert min(map(cosine, published, converted)) > 0.985
    (graph,) = (home / "cache").rglob("model.onnx")
    made = graph.stat().st_mtime_ns
    Models().embed(str(minilm_folder), texts)
    assert graph.stat().st_mtime_ns == made


def test_a_long_text_is_covered_by_windows():
    embedder = LocalEmbedder("english", None, Progress())
    filler = "7 4 1 9 " * 200
    windows = embedder.windows(filler + "the end")
    assert len(windows) == 4
    assert "".join(windows) == filler + "the end"
    question, with_ending, without = embedder.embed(["volcano", filler + "volcano eruption lava " * 40, filler], False)
    assert cosine(question, with_ending) > cosine(question, without) + 0.1


def test_a_model_with_prefixes_and_high_cosines_is_calibrated(sample):
    models = Models()
    assert models.embed("intfloat/e5-small-v2", ["tide"], as_query=True) != models.embed(
        "intfloat/e5-small-v2", ["tide"]
    )
    sample.configure(model="intfloat/e5-small-v2")
    sample.api.ingest()
    assert not sample.search("can I bring my bicycle on the crossing", mode="vector")[0].weak
    assert sample.search("quantum chromodynamics lecture", mode="vector")[0].weak


def test_auto_chooses_once_and_a_change_re_embeds(corpus):
    corpus.configure(model="auto")
    assert "english" in said(corpus.api.ingest())
    corpus.write({"es.md": SPANISH})
    assert corpus.api.ingest().notices == []
    status = corpus.api.status()
    assert status.model == "english"
    assert "multilingual" in status.advice[0]
    corpus.configure(model="multilingual")
    assert names(corpus.search("heating system", mode="vector", read_only=True))[0] == "boiler.md"
    assert corpus.api.ingest().embedded == 4
    assert names(corpus.search("水管漏水", mode="vector"))[0] == "es.md"
    assert problems(corpus.api) == []


def test_search_never_waits_for_a_large_download(corpus, home):
    corpus.configure(model="auto")
    corpus.write({"es.md": SPANISH})
    done = corpus.run("search", "fontanero", HF_HOME=str(home / "hub"), HF_HUB_CACHE=str(home / "hub"))
    assert "es.md" in done.stdout
    assert "multilingual" in done.stderr
    assert "recall ingest" in done.stderr
    assert not list((home / "hub").rglob("*.json"))


def test_with_no_model_keywords_work_and_one_line_says_why(corpus, home):
    done = corpus.run("search", "scarf", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(home / "hub"))
    assert "knitting.md" in done.stdout
    assert len(done.stderr.splitlines()) == 1
    assert "HF_HUB_OFFLINE" in done.stderr


def test_a_model_that_does_not_work_costs_no_vectors(corpus, home):
    corpus.api.ingest()
    corpus.configure(model=home / "nowhere")
    report = corpus.api.ingest()
    assert (report.failed, codes(report)) == (True, ["no_model"])
    corpus.configure()
    assert corpus.api.ingest().embedded == 0


def warm_process(corpus):
    corpus.run("search", "scarf")
    while not (running := corpus.api.status().warm) or not list(warm.private_folder().glob("*.sock")):
        time.sleep(0.05)
    return running[0].pid


def imported(corpus, *arguments):
    trace = corpus.run(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in trace.splitlines()}


@pytest.mark.skipif("RECALL_UNDER_TEST" in os.environ, reason="a frozen program does not report its imports")
def test_a_warm_search_imports_nothing_heavy(corpus):
    corpus.configure("exclude: [Templates/]")
    corpus.run("ingest")
    assert corpus.api.status().warm == []
    warm_process(corpus)
    heavy = {"numpy", "onnxruntime", "fastembed", "huggingface_hub", "rich", "yaml", "pathspec", "pydantic", "typer"}
    for command in (("search", "heating system"), ("ingest",)):
        modules = imported(corpus, *command)
        assert "apsw" in modules
        assert not modules & heavy
    assert "1 background" in corpus.run("stop").stdout
    assert corpus.api.status().warm == []


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_search_outlives_its_warm_process(corpus, blow):
    pid = warm_process(corpus)
    expected = corpus.json("search", "heating system")
    os.kill(pid, blow)
    assert corpus.json("search", "heating system") == expected
    while not (running := corpus.api.status().warm):
        time.sleep(0.05)
    assert running[0].pid != pid


def test_the_warm_process_leaves_when_idle(corpus):
    warm_process(corpus)
    corpus.run("search", "scarf", RECALL_KEEP_WARM="0.1")
    for _ in range(400):
        if not corpus.api.status().warm:
            break
        time.sleep(0.05)
    assert Recall.stop() == 0


def test_a_socket_folder_that_others_can_enter_is_not_used(corpus):
    folder = warm.private_folder()
    folder.chmod(0o777)
    assert names(corpus.json("search", "heating system"))[0] == "boiler.md"
    assert list(folder.iterdir()) == []
