"""Writes the prompt that asks a language model what a session teaches."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from recall import limits
from recall.config.llm import LanguageModel
from recall.errors import ConfigError
from recall.memory.exchanges import TAGS, Extract
from recall.memory.items import Item, terms_of
from recall.models.llm import Fields
from recall.system.escaping import as_data
from recall.text.sentences import shortened
from recall.text.tokens import cost

REPLY_FIELDS: Fields = {
    "title": str,
    "summary": str,
    "items": ("kind", "says", "evidence", "repeats", "replaces"),
}
LONGEST_SENTENCE = 300
LONGEST_SUMMARY = 400
_PROMPT_TOKENS = 8000  # models overlook things in longer ones
_KNOWN_SHARE = 1 / 3  # of the room, for the items and the summary so far


class Prompts:
    """Prompts that fit one model's context."""

    def __init__(self, setting: LanguageModel | None) -> None:
        text = files("recall").joinpath("memory/distill_prompt.txt").read_text("utf-8")
        self._template = Template(text)
        tokens = _PROMPT_TOKENS
        if setting and setting.prompt_tokens:
            tokens = min(setting.prompt_tokens, tokens)
        room = tokens * limits.CHARACTERS_PER_TOKEN - cost(text)
        self._known_room = int(room * _KNOWN_SHARE)
        self.session_room = room - self._known_room  # in characters
        if self._known_room < LONGEST_SENTENCE:
            raise ConfigError("`llm.context` is too small to distil with. Give it 2048 or more.")

    def tokens(self, extract: Extract, known: Sequence[Item]) -> int:
        """Estimate a prompt's tokens without writing it."""
        listed = min(sum(cost(item.says) for item in known), self._known_room)
        size = cost(self._template.template) + listed + cost(extract.text())
        return size // limits.CHARACTERS_PER_TOKEN

    def text(self, extract: Extract, known: Sequence[Item], summary: str) -> str:
        session = extract.text()
        earlier = f"<earlier>{as_data(summary, TAGS)}</earlier>\n" if summary else ""
        if cost(earlier) > self._known_room:
            earlier = ""
        room = self._known_room - cost(earlier)
        lines = {}
        for item in _nearest_first(known, session):
            line = f"{item.kind}: {as_data(shortened(item.says, LONGEST_SENTENCE), TAGS)}"
            room -= cost(line) + 1
            if room < 0:
                break
            lines[item.path] = line
        listed = "\n".join(sorted(lines.values()))
        return self._template.substitute(known=listed, earlier=earlier, session=session)


def _nearest_first(items: Sequence[Item], session: str) -> list[Item]:
    """Order items by the words that they share with the session, where rare ones count for more."""
    said = terms_of(session)
    frequency = Counter(term for item in items for term in item.terms)

    def nearness(item: Item) -> float:
        return sum(1 / frequency[term] for term in sorted(item.terms & said))

    return sorted(items, key=lambda item: (-nearness(item), item.path))
