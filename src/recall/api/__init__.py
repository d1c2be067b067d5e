"""The public Python API. The command line, the MCP server and the dashboard are thin layers on it."""

from recall.api.browsing import Browsing
from recall.api.questions import Questions
from recall.api.upkeep import Upkeep


class Recall(Questions, Browsing, Upkeep):
    """One corpus of notes.

    With neither `config` nor `dir`, the corpus is found as the command line finds it. `keep_warm` lets searches
    share the background process that keeps a model loaded; without it the model is loaded into this process.
    """
