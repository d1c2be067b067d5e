"""Finds the corpus and reads its settings. keys.py has a row for each key of corpus.yaml."""

from recall.config.keys import Config
from recall.config.load import load_config
from recall.config.providers import Provider
from recall.config.values import Source

__all__ = ["Config", "Provider", "Source", "load_config"]
