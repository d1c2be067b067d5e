"""The picture that a note embeds. Only one that the note names, and that lies inside a source, can be reached."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from recall.analysis.markup import IMAGE_NAME
from recall.config import Config
from recall.corpus.show import text_of
from recall.errors import NotFoundError


def find_image(config: Config, link: str, note: str) -> Path:
    roots = [os.path.realpath(root) for root in config.roots]
    is_embedded = re.search(IMAGE_NAME, link) and "\0" not in link and link in unquote(text_of(note, config.redact))
    for candidate in _candidates(link, note, config.roots) if is_embedded else ():
        file = Path(os.path.realpath(candidate))
        if os.path.isfile(file) and re.search(IMAGE_NAME, file.name) and any(map(file.is_relative_to, roots)):
            return file
    raise NotFoundError(f"That note has no image {link} inside its source.")


def _candidates(link: str, note: str, roots: list[str]) -> Iterator[str]:
    yield os.path.join(os.path.dirname(note), link)
    own_roots = [root for root in roots if Path(note).is_relative_to(root)]
    yield from (f"{root}/{link}" for root in own_roots)
    for root in own_roots if "/" not in link else ():  # Obsidian finds a bare name anywhere in the vault
        for folder, below, names in os.walk(root):
            below[:] = sorted(name for name in below if not name.startswith(".") and name != "node_modules")
            if link in names:
                yield os.path.join(folder, link)
