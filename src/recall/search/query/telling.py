"""Of the words that no note holds, most only put things another way. A name or a rare word is really missing."""

from contextlib import suppress

from recall.errors import ModelError
from recall.models.catalog import ModelName
from recall.models.runner import Runner
from recall.search.query.plan import Plan

_RARE_FROM = 3  # pieces in the English model's vocabulary
_ENDINGS = ("ing", "ed", "ly", "s", "ion", "ive", "able", "al", "ize", "ise", "ment", "ness")
_MOST_WORDS = 20


def with_telling_words(plan: Plan, model: ModelName | None, runner: Runner) -> Plan:
    corrected = {word for word, _ in plan.terms.corrections}
    unknown = [word for word in plan.terms.unknown if word not in corrected][:_MOST_WORDS]
    if not unknown or plan.query.likely_language not in plan.totals.languages:
        return plan
    telling = {word for word in unknown if _is_name(word, plan.query.text)}
    uninflected = [word for word in unknown if word.isalpha() and not word.endswith(_ENDINGS)]
    if model == "english" and uninflected:
        with suppress(ModelError):
            pieces = runner.count_pieces("english", uninflected)
            telling.update(word for word, count in zip(uninflected, pieces, strict=True) if count >= _RARE_FROM)
    return plan._replace(terms=plan.terms._replace(telling=tuple(word for word in unknown if word in telling)))


def is_real_word(word: str, model: ModelName | None, runner: Runner) -> bool:
    """Whether the English model's vocabulary has it whole."""
    with suppress(ModelError):
        return model == "english" and runner.count_pieces("english", [word]) == [1]
    return False


def _is_name(word: str, question: str) -> bool:
    is_capitalised_on_purpose = word != word.lower() and not question.isupper() and not question.istitle()
    return is_capitalised_on_purpose and not (question.startswith(word) and word.istitle())
