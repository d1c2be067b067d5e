"""Times whole processes, for the benchmarks."""

import os
import subprocess
import sys
import time
from pathlib import Path

RECALL = str(Path(sys.executable).with_name("recall"))
QUESTIONS = (
    "extract an archive into another directory",
    "which program has this port open",
    "ffmpeg",
    "throw away my last commit",
    "make an image smaller",
    "find the biggest files on the disk",
    "copy a folder to a remote machine",
)


def run(command: list, statuses: tuple[int, ...] = (0,), **how: object) -> tuple[float, float]:
    """Seconds from start to exit, and the peak memory of its largest process in MB."""
    started = time.perf_counter()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(command, **quiet, **how)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1024)


def isolate(work: Path) -> None:
    """Keep the indexes out of the user's own folders."""
    os.environ.update(XDG_DATA_HOME=str(work / "data"), XDG_CONFIG_HOME=str(work / "config"), RECALL_KEEP_WARM="120")
