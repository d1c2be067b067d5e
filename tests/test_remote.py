"""Remote providers, against a loopback server that speaks their protocols and runs the real small model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import codes, names, said

from recall import Recall
from recall.models.registry import Models

KEY = "test-key-5f1c9"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.path, self.headers["Authorization"], request))
        status = (
            server.statuses.pop(0) if server.statuses else 413 if len(request.get("input", [])) > server.limit else 200
        )
        if server.refused and server.refused in str(request):
            status = 400
        if status != 200:
            body = {"error": f"no, {self.headers['Authorization']}"}
        elif self.path.endswith("/rerank"):
            scores = [0.9 if "scarf" in text else 0.01 for text in request["documents"]]
            body = {"data": [{"index": n, "relevance_score": score} for n, score in enumerate(scores)][::-1]}
        else:
            vectors = server.models.embed("english", request["input"])
            body = {"data": [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)][::-1]}
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.statuses, server.limit, server.models = [], [], 1000, Models()
        server.refused = None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def voyage(service, monkeypatch):
    monkeypatch.setenv("MEMORIES_EMBEDDING_PROVIDER", "voyage")
    monkeypatch.setenv("MEMORIES_EMBEDDING_URL", service.url)
    monkeypatch.setenv("VOYAGE_API_KEY", KEY)
    return service


def test_openai_compatible_endpoint_with_rate_limits_and_small_batches(corpus, service):
    corpus.configure(f"provider: {{name: openai, url: '{service.url}', model: nomic-embed-text}}")
    corpus.write({f"{n}.md": f"Filler {n}" for n in range(150)})
    service.statuses, service.limit = [429, 200, 503], 50
    assert corpus.api.ingest().embedded == 153
    assert names(corpus.search("heating system radiators", mode="vector"))[0] == "boiler.md"
    assert max(len(request["input"]) for _, _, request in service.requests) <= 128
    assert service.requests[-1] == (
        "/v1/embeddings",
        None,
        {"model": "nomic-embed-text", "input": ["search_query: heating system radiators"]},
    )


def test_voyage_embeds_and_reranks(corpus, voyage, home):
    corpus.configure("rerank: voyage")
    hits = corpus.search("things to do at home", mode="vector")
    assert (hits[0].slug, hits[0].ranks["rerank"]) == ("knitting", 1)
    assert {request.get("input_type") for _, _, request in voyage.requests} == {"query", "document", None}
    assert {authorization for _, authorization, _ in voyage.requests} == {f"Bearer {KEY}"}
    assert not any(KEY.encode() in file.read_bytes() for file in (home / "data").rglob("*") if file.is_file())


def test_a_variable_missing_under_cron_changes_nothing(corpus, voyage, home, monkeypatch):
    corpus.api.ingest()
    for name in ("MEMORIES_EMBEDDING_PROVIDER", "MEMORIES_EMBEDDING_URL", "VOYAGE_API_KEY"):
        monkeypatch.delenv(name)
    hits = corpus.search("scarf")
    assert (names(hits), codes(hits)) == (["knitting.md"], ["no_model"])
    (home / "config/recall").mkdir(parents=True)
    (home / "config/recall/secrets.env").write_text(f'export VOYAGE_API_KEY="{KEY}"\n')
    corpus.write({"new.md": "walrus"})
    assert corpus.api.ingest().embedded == 1
    assert corpus.api.status().model == "voyage:voyage-3.5"


@pytest.mark.parametrize("status", [401, 404])
def test_a_refusal_fails_the_ingest_without_showing_the_key(corpus, voyage, status):
    voyage.statuses = [status] * 9
    report = corpus.api.ingest()
    assert (report.failed, report.added, len(voyage.requests)) == (True, 3, 1)
    assert str(status) in said(report)
    assert KEY not in said(report)


def test_a_config_that_merely_lies_around_sends_nothing(corpus, service):
    corpus.configure(f"provider: {{name: openai, url: '{service.url}', model: m}}\nrerank: voyage")
    hits = Recall().search("heating system")
    assert (names(hits)[0], service.requests) == ("boiler.md", [])
    assert "--config" in said(hits)
    corpus.api.ingest()
    service.requests.clear()
    Recall().ingest()
    Recall().search("scarf")
    assert service.requests == []
    assert corpus.api.ingest().embedded == 0


def test_a_refused_passage_holds_up_no_other(corpus, service):
    corpus.configure(f"provider: {{name: openai, url: '{service.url}', model: any}}")
    service.refused = "radiators"
    report = corpus.api.ingest()
    assert (report.embedded, report.failed) == (2, False)
    assert "refused 1 passage" in said(report)
    service.refused = None
    assert corpus.api.ingest().embedded == 1


def test_a_loopback_service_is_reached_past_any_proxy(corpus, service, monkeypatch):
    corpus.configure(f"provider: {{name: openai, url: '{service.url}', model: any}}")
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "")
    assert corpus.api.ingest().embedded == 3
