"""A language model behind a command: the prompt on stdin, the reply on stdout."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import IO

from recall import limits
from recall.config.llm import LanguageModel
from recall.errors import ModelError
from recall.models.protocols import Completion, Generator, Prompt
from recall.system.processes import own_process_group, users_environment

# Claude Code as a plain model: no tools, hooks, servers or skills, and no transcript on disk.
_CLAUDE_FLAGS = (
    "-p",
    "--safe-mode",
    *("--tools", ""),
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    *("--system-prompt", "Follow the instructions in the message, and reply with JSON only."),
)
_VARIABLES = {
    "RECALL_HOOKS": "off",  # or an agent that is used as the model would call recall back
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an @/path in a note would send that file
}
_POLL_SECONDS = 0.1
_LONGEST_MESSAGE = 200


def load(setting: LanguageModel) -> Generator:
    words = list(setting.command)
    if setting.name == "claude":
        words += _CLAUDE_FLAGS
    if setting.model:
        words.append(f"--model={setting.model}")
    return Command(words, setting.timeout)


class Command:
    def __init__(self, words: list[str], timeout: float) -> None:
        self._words = words
        self._timeout = timeout
        self._name = os.path.basename(words[0])

    def generate(self, prompt: Prompt) -> Completion:
        # Nameless files, since a pipe would stay open for as long as any child of the command.
        with (
            tempfile.TemporaryDirectory(prefix="recall-llm-") as folder,
            tempfile.TemporaryFile() as stdin,
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            stdin.write(prompt.text.encode())
            stdin.seek(0)
            status = self._run(folder, stdin, stdout, stderr)
            reply, complaint = _text_of(stdout), _text_of(stderr)
        if status:
            said = " ".join((complaint.strip() or reply).split())[-_LONGEST_MESSAGE:].rstrip(".")
            failure = f"{self._name} ended with status {status}" + (f": {said}" if said else "")
            raise ModelError(f"{failure}. Check that it works by itself")
        return Completion(reply)

    def _run(self, folder: str, stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes]) -> int:
        with own_process_group() as group:
            try:
                process = subprocess.Popen(
                    self._words,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=folder,
                    env={**users_environment(), **_VARIABLES, "PWD": folder},
                    process_group=group,
                )
            except OSError as error:
                failure = f"{self._name} cannot be run ({error.strerror})"
                raise ModelError(f"{failure}. Install it, or mend `llm`") from None
            try:
                return self._wait(process, [stdout, stderr])
            finally:
                process.kill()
                # A Ctrl-C can leave Popen's lock held, and a wait without a limit would never end.
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)

    def _wait(self, process: subprocess.Popen[bytes], outputs: list[IO[bytes]]) -> int:
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
            if any(os.fstat(file.fileno()).st_size > limits.RESPONSE_BYTES for file in outputs):
                raise ModelError(f"{self._name} wrote far too much. Check that it works by itself")
        advice = "Raise `timeout`, or use a faster model"
        raise ModelError(f"{self._name} gave no reply within {self._timeout:g} s. {advice}")


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(limits.RESPONSE_BYTES).decode(errors="replace")
