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
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


def freeze() -> Path:
    options = ["--noconfirm", "--clean", "--log-level=ERROR", f"--distpath={BUILD}/frozen", f"--workpath={BUILD}/work"]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, Path(__file__).with_name("recall.spec")], check=True)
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
