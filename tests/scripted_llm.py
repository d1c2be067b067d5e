"""A language model that plays a script, as a command and as an endpoint."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COMMAND = """
import json, os, pathlib, subprocess, sys, time
here, prompt = pathlib.Path(__file__).parent, sys.stdin.read()
call = {"prompt": prompt, "arguments": sys.argv[1:], "environment": dict(os.environ), "files": os.listdir()}
with open(here / "calls", "a") as calls:
    print(json.dumps(call), file=calls)
script = json.loads((here / "script").read_text())
reply = script["answer" if "<passage " in prompt else "reword"]
if "<session>" in prompt:
    session = prompt.partition("<session>")[2]
    reply = next((its for words, its in script["distil"].items() if words in session), {})
if reply == "hang":
    (here / "child").write_text(str(subprocess.Popen(["sleep", "300"]).pid))
    time.sleep(300)
if reply == "fail":
    sys.exit("usage limit reached")
print(reply if isinstance(reply, str) else json.dumps(reply))
"""


class ScriptedCommand:
    def __init__(self, folder):
        self.folder = folder
        self.program = folder / "claude"
        folder.mkdir()
        self.program.write_text(f"#!{sys.executable}\n{COMMAND}")
        self.program.chmod(0o755)
        self.play()

    def key(self, **more):
        return f"llm: {json.dumps({'command': [str(self.program)]} | more)}"

    def play(self, answer=None, reword=None, distil=None):
        """`distil` has a reply for each session, under some words of that session."""
        script = {"answer": answer or {}, "reword": reword or {}, "distil": distil or {}}
        (self.folder / "script").write_text(json.dumps(script))

    @property
    def calls(self):
        file = self.folder / "calls"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


@pytest.fixture
def command(home):
    return ScriptedCommand(home / "model")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        status, body = self.server.respond(request)
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint():
    """Set its `respond`, which takes a request and returns a status and a body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
