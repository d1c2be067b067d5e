"""Snowball's stemmers: compiled, or in plain Python where the compiled ones have no build."""

import sys
from collections.abc import Callable
from functools import cache

if sys.version_info < (3, 15):
    import Stemmer

    VERSION: str = Stemmer.version()
    languages: Callable[[], list[str]] = Stemmer.algorithms

    @cache
    def stemmer(language: str) -> Callable[[str], str]:
        stem: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
        return stem
else:
    import snowballstemmer

    VERSION = "python-3.1"  # as pinned
    languages = snowballstemmer.algorithms

    def stemmer(language: str) -> Callable[[str], str]:
        # It holds state, so threads cannot share one.
        return snowballstemmer.stemmer(language).stemWord
