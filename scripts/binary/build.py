"""Freezes recall into a folder with PyInstaller, and appends that folder to a small launcher.

PyInstaller's own one-file mode unpacks on every start, which takes ten times as long as a search.
"""

import hashlib
import os
import shutil
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
# Importable in a development environment, but never used. Some would add a hook to every start.
UNUSED = ("setuptools", "pkg_resources", "_distutils_hack", "tkinter", "pytest", "mypy", "hypothesis", "playwright",
          "onnx.reference", "onnx.backend", "onnxruntime.transformers", "onnxruntime.tools")  # fmt: skip
READ_OWN_METADATA = ("fastembed", "mcp", "huggingface-hub")


def freeze() -> Path:
    extension = next(Path(find_spec("sqlite_vec").origin).parent.glob("vec0.*"))
    options = [
        *("--noconfirm", "--log-level=ERROR", "--name=recall", "--onedir"),
        *(f"--distpath={BUILD / 'frozen'}", f"--workpath={BUILD / 'work'}", f"--specpath={BUILD}"),
        *("--collect-submodules=recall", "--collect-data=recall", "--collect-submodules=uvicorn"),
        "--collect-submodules=shellingham",
        f"--add-binary={extension}:sqlite_vec",
        *(f"--recursive-copy-metadata={name}" for name in READ_OWN_METADATA),
        *(f"--exclude-module={name}" for name in UNUSED),
    ]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, ROOT / "src/recall/__main__.py"], check=True)
    return BUILD / "frozen/recall"


def compile_launcher() -> bytes:
    command = [
        os.environ.get("CC", "cc"),
        "-O2",
        "-Wall",
        "-o",
        BUILD / "launcher",
        Path(__file__).with_name("launcher.c"),
    ]
    if not shutil.which(command[0]):
        sys.exit("Building the binary takes a C compiler. On Debian: apt-get install gcc zlib1g-dev")
    if subprocess.run([*command, "-l:libz.a"], capture_output=True, check=False).returncode:
        subprocess.run([*command, "-lz"], check=True)
    return (BUILD / "launcher").read_bytes()


def entries(folder: Path) -> Iterator[bytes]:
    """Each file or link as launcher.c reads it."""
    for path in sorted(folder.rglob("*")):
        if path.is_symlink():
            kind, content = b"l", os.fsencode(os.readlink(path))
        elif path.is_file():
            kind, content = b"f", path.read_bytes()
        else:
            continue
        name, packed = os.fsencode(path.relative_to(folder)), zlib.compress(content)
        yield struct.pack("=4sIII", kind, len(name), len(packed), len(content)) + name + packed


def main() -> None:
    BUILD.mkdir(exist_ok=True)
    launcher = compile_launcher()
    payload = b"".join(entries(freeze()))
    trailer = struct.pack("=QQ24s", len(launcher), len(payload), hashlib.sha256(payload).hexdigest()[:20].encode())
    target = ROOT / "dist/recall"
    target.parent.mkdir(exist_ok=True)
    target.unlink(missing_ok=True)
    target.write_bytes(launcher + payload + trailer)
    target.chmod(0o755)
    print(f"{target} ({target.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
