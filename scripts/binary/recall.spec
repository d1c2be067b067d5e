# What PyInstaller freezes. It runs this file with its own names defined.
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

# Importable in a development environment, but never used.
UNUSED = [
    "setuptools", "pkg_resources", "_distutils_hack", "tkinter", "pytest", "mypy", "hypothesis", "playwright",
    "onnx.reference", "onnx.backend", "onnxruntime.transformers", "onnxruntime.tools",
]
LOADED_BY_NAME = ("recall", "uvicorn", "shellingham", "ijson", "chardet")
READ_OWN_FILES = ("recall", "opencc", "chardet", "joyokanji")
READ_OWN_METADATA = ("fastembed", "mcp", "huggingface-hub", "pypdfium2")  # the last, for its licences

extension = next(Path(find_spec("sqlite_vec").origin).parent.glob("vec0.*"))
found = Analysis(
    [find_spec("recall.__main__").origin],
    binaries=[(str(extension), "sqlite_vec")],
    datas=[
        *(file for name in READ_OWN_FILES for file in collect_data_files(name)),
        *(file for name in READ_OWN_METADATA for file in copy_metadata(name, True)),
    ],
    hiddenimports=[module for package in LOADED_BY_NAME for module in collect_submodules(package)],
    excludes=UNUSED,
    noarchive=True,  # plain .pyc files load faster than the compressed archive
)
# These start-up hooks import much and serve features that recall does not use.
scripts = [script for script in found.scripts if script[0] not in ("pyi_rth_multiprocessing", "pyi_rth_pkgutil")]
program = EXE(PYZ(found.pure), scripts, [("X utf8", None, "OPTION")], exclude_binaries=True, name="recall")
COLLECT(program, found.binaries, found.datas, name="recall")
