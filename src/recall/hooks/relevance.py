"""Whether notes clearly bear on a prompt.

Most prompts are about the work in hand, and deserve silence.
"""

import re

from recall.results import Hit
from recall.text.analyzer import character_pairs, fold, is_unspaced, stems, tokens
from recall.text.languages import STOP_WORDS, UNSPACED_STOP_WORDS

# Any session says these, so they are no sign of a subject.
_EVERYDAY = """ok okay yes yeah yep sure thanks thank please good great nice fine cool right wrong done go going ahead
    continue proceed stop wait try retry again now next first last still instead also let let's make do get see look
    check show tell explain help use need want think work run start finish keep take put give find read write add remove
    delete change update fix mend rename refactor move clean tidy format lint build compile test fail pass break broken
    error bug issue problem warning code file function method class variable line comment type import name commit push
    pull merge rebase branch diff pr review revert undo new old one thing something everything anything clear clearer
    better simple simpler up down out back way sound plan step task output message log doc readme unit typo summary
    summarize implement handle like maybe hello hi vale si gracias sigue continua arregla prueba pruebas favor archivo
    好的 可以 继续 谢谢 修复 测试 一下 はい 続け 修正 テス スト 問題 问题"""
_HIRAGANA = "[ぁ-ゟ]"  # it spells endings and particles
_EVERYDAY_STEMS = {stem for word in _EVERYDAY.split() for stem in stems(word, "english")}
_MIN_SCORE = 0.35
_SURE_SCORE = 0.6  # by meaning alone
_ENOUGH_WORDS = 3


def subjects(text: str) -> set[str]:
    words = []
    for token in tokens(text):
        if is_unspaced(token):
            words += [
                pair
                for run in re.sub(UNSPACED_STOP_WORDS, " ", token).split()
                for pair in character_pairs(run)
                if not re.search(_HIRAGANA, pair)
            ]
        elif (
            fold(token) not in STOP_WORDS["english"]
            and fold(token) not in STOP_WORDS["spanish"]
            and len(token) > 1
        ):
            words.append(stems(token, "english")[0])
    return {word for word in words if not word.isdecimal()} - _EVERYDAY_STEMS


def bears_on(hit: Hit, wanted: set[str]) -> bool:
    shared = len(wanted & subjects(f"{hit.title} {hit.section} {hit.snippet}"))
    has_the_words = shared >= _ENOUGH_WORDS or 2 * shared >= len(wanted)
    return hit.score >= _MIN_SCORE and (
        has_the_words or (hit.score >= _SURE_SCORE and len(wanted) > 1)
    )
