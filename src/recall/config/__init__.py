"""Finds the corpus and reads its settings."""

from recall.config.locate import load_config, reloaded, user_config_path
from recall.config.settings import Config, Provider, Source

__all__ = ["Config", "Provider", "Source", "load_config", "reloaded", "user_config_path"]
