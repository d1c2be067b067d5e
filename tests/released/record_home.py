"""Writes what a release keeps beside its index: a memory folder, trust, and agents' settings.

    python tests/released/record_home.py RECALL_EXECUTABLE tests/released/home-VERSION

Run it once for a release, with that release's executable. Earlier releases' files are never written again.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
import transcripts

# The files hold absolute paths, so they are written at a place that belongs to nobody.
HOME = Path("/tmp/recall-released")
TOOL_CALL = [{"type": "tool_use", "name": "Bash", "input": {"command": "make tickets"}}]
KEPT = [
    ("user", "Which printer do we use for the <b>tickets</b>?"),
    ("assistant", TOOL_CALL),
    ("assistant", "The thermal printer at the pier, because ink runs in the rain."),
    ("user", "Order two spare rolls for it.", "2026-03-05T09:30:00Z"),
]
FORGOTTEN = [
    ("user", "Draft a letter about the harbour master's marmalade allergy, and keep it short."),
    ("assistant", "Dear harbour master, we have taken all marmalade off the breakfast trolley."),
]
OLD_DECISION = "Deploys go out on Tuesdays."
NEW_DECISION = "Deploys go out on Thursdays."
PREFERENCE = "Write dates as 2026-03-04."
OWN_SETTINGS = {
    "claude/settings.json": '{\n  "theme": "dark"\n}\n',
    "codex/config.toml": '# mine\nmodel = "o3"\n',
    ".gemini/settings.json": '{\n  // mine\n  "theme": "dark"\n}\n',
}
FOUND_CONFIG = f"""\
sources: [.]
memory: {HOME}/team-memory
index: {HOME}/team.db
redact: false
rerank: voyage
provider: {{name: openai, url: "http://127.0.0.1:9/v1", model: small}}
"""


def environment(home):
    return {
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home / "config"),
        "XDG_DATA_HOME": str(home / "data"),
        "CLAUDE_CONFIG_DIR": str(home / "claude"),
        "CODEX_HOME": str(home / "codex"),
        "RECALL_BINARY": str(home / "bin/recall"),
        "RECALL_KEEP_WARM": "0",
        "RECALL_NOW": "2026-03-10",
        "TZ": "UTC",
    }


def write(name, text):
    (HOME / name).parent.mkdir(parents=True, exist_ok=True)
    (HOME / name).write_text(text)


def record(executable):
    def run(*arguments):
        command = [executable, *map(str, arguments), "--json"]
        variables = environment(HOME) | {"PATH": os.defpath}
        return json.loads(subprocess.check_output(command, env=variables, cwd=HOME))

    write("config/recall/corpus.yaml", f"memory: {HOME}/memory\nmodel: none\n")
    for name, text in OWN_SETTINGS.items():
        write(name, text)
    for agent in ("claude", "codex", "gemini"):
        run("install", agent)

    transcripts.claude(HOME / "claude/projects/ferry", KEPT, session="kept")
    transcripts.claude(HOME / "claude/projects/ferry", FORGOTTEN, session="forgotten")
    transcripts.codex(HOME / "codex/sessions")
    transcripts.gemini(HOME / ".gemini/tmp/ferry")
    run("import")
    run("forget", run("search", "marmalade")[0]["path"])

    old = run("remember", OLD_DECISION, "--kind", "decision", "--project", "ferry")
    run("remember", NEW_DECISION, "--kind", "decision", "--project", "ferry", "--supersedes", old["path"])
    run("remember", PREFERENCE, "--kind", "preference", "--tag", "style")

    write("team/corpus.yaml", FOUND_CONFIG)
    run("trust", "team/corpus.yaml")


if __name__ == "__main__":
    HOME.mkdir()
    try:
        record(sys.argv[1])
        derived = shutil.ignore_patterns("*.db*", "*.lock", ".install", "config.json")
        shutil.copytree(HOME, sys.argv[2], ignore=derived)
    finally:
        shutil.rmtree(HOME)
