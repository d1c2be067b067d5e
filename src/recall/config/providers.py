"""Remote services as the environment and the config name them, and their keys."""

import io
import os
import re
from typing import NamedTuple

from recall.errors import ConfigError
from recall.system import files
from recall.system.encoding import decode

KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "voyage": "VOYAGE_API_KEY"}
_MODEL_VARIABLES = [f"MEMORIES_EMBEDDING_{part}" for part in ("PROVIDER", "MODEL", "URL")]
PROVIDER_VARIABLES = [*_MODEL_VARIABLES, *KEY_VARIABLES.values()]
_DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "voyage": "https://api.voyageai.com/v1"}
_DEFAULT_MODELS = {"voyage": "voyage-3.5"}


class Provider(NamedTuple):
    """A remote service for embeddings or reranking."""

    name: str  # openai or voyage
    model: str
    url: str


def check_provider(name: str, model: str | None, url: str | None, where: str) -> Provider:
    if name not in KEY_VARIABLES:
        raise ConfigError(
            f"{where}: unknown provider {name!r}. Use voyage, or openai for any compatible endpoint."
        )
    model = model or _DEFAULT_MODELS.get(name)
    if not model:
        raise ConfigError(
            f"{where}: the provider needs a model. Set provider.model or MEMORIES_EMBEDDING_MODEL."
        )
    url = (url or _DEFAULT_URLS[name]).rstrip("/").removesuffix("/embeddings")
    if not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise ConfigError(
            f"{where}: the url must look like http://localhost:11434/v1, with no password or query. "
            f"A key goes in {KEY_VARIABLES[name]}."
        )
    return Provider(name, model, url)


def environment_model() -> str | Provider | None:
    """The model that the environment names, if it names one."""
    name, model, url = (os.environ.get(variable, "").strip() for variable in _MODEL_VARIABLES)
    if not name:
        name = "voyage" if model.startswith("voyage-") else "local" if model else ""
        url = ""  # with no provider named, it may be left over from another
    if name.lower() == "local":
        return (
            os.path.realpath(os.path.expanduser(model))
            if model.startswith((".", "~"))
            else model or "auto"
        )
    return check_provider(name.lower(), model, url, "MEMORIES_EMBEDDING_PROVIDER") if name else None


def environment_url(provider: str) -> str | None:
    """The address that the environment gives for that provider.

    Another provider's would get this one's key.
    """
    named = environment_model()
    return named.url if isinstance(named, Provider) and named.name == provider else None


def api_key(variable: str) -> str | None:
    """Read a key from the environment, or else from secrets.env. It is never stored."""
    key = os.environ.get(variable, "").strip()
    if key:
        return key
    try:
        secrets = (files.config_home() / "secrets.env").read_bytes()
    except OSError:
        return None
    from dotenv import dotenv_values

    return dotenv_values(stream=io.StringIO(decode(secrets)), interpolate=False).get(variable)
