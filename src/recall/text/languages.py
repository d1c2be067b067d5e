"""Which language a text is in, and which of its words carry no subject."""

import re
from collections.abc import Iterable
from functools import cache

ENGLISH = "english"
# Unspaced scripts are indexed as character pairs and need no stemmer. Latin words inside them are
# read as English.
UNSTEMMED = ("chinese", "japanese", "korean", "other")
CODES = {
    "en": "english", "es": "spanish", "fr": "french", "de": "german", "pt": "portuguese", "it": "italian",
    "nl": "dutch", "ru": "russian", "zh": "chinese", "ja": "japanese", "ko": "korean",
}  # fmt: skip

HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
KANA = "\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe"
HANGUL = "\uac00-\ud7a3"
UNSPACED = f"{HAN}{KANA}{HANGUL}\u0e01-\u0e4e"

# Written without accents, as the analyzer leaves them.
_STOP_WORDS = {
    "english": """a about after again all also am an and any are aren't as at be because been before being between
        both but by can can't could did didn't do does doesn't doing don't during each for from had has have having
        he her here hers him his how i i'd i'll i'm i've if in into is isn't it it's its just many me more most much
        my no nor not of on or other our ours she should so some such than that the their theirs them then there
        these they this those through to too us very was wasn't we we're we've were what when where which while who
        whom whose why will with won't would you you're your yours""",
    "spanish": """a al algo algun alguna algunos ante como con cual cuales cuando cuanta cuantas cuanto cuantos de
        del desde donde durante e el ella ellas ellos en entre era eran es esa esas ese eso esos esta estaba estan
        estas este esto estos fue fueron ha habia han hasta hay hemos la las le les lo los mas me mi mis muy ni no
        nos nosotros nuestra nuestro o para pero por porque que quien quienes se ser si sido sin sobre son su sus
        tambien te tiene tienen tu un una unas uno unos y ya yo""",
    "french": """a au aux avec c'est ce ces cette comme comment dans de des du elle en est et etait ete il ils je la
        le les leur mais ne nous on ont ou par pas plus pour pourquoi quand que quel quelle qui sa se ses son sont
        sur un une vous""",
    "german": """aber als am an auch auf aus bei das dass dem den der des die ein eine einem einen einer er es fur
        haben hat ich im in ist mit nach nicht noch oder sich sie sind uber um und von wann war warum was welche
        wer werden wie wir wird wo wurde zu zum zur""",
    "portuguese": """a ao aos as com como da das de do dos e ela ele em essa esse esta eu foi isso mais mas muito na
        nao nas no nos o onde os ou para pela pelo por qual quando que quem sao se sem seu sua tambem tem um uma
        voce""",
    "italian": """a abbiamo al alla anche che chi ci come con cosa da dal dei del della delle di dove e era gli ha
        hanno i il in la le lo ma nel nella non per perche piu quale quando questa questo si sono su sul un una""",
    "dutch": """aan als bij dat de deze die dit een en er hebben heeft het hij hoe ik in is maar met naar niet nog om
        ook op te uit van voor waar wanneer was wat we werd wie wij wordt ze zijn""",
    "russian": """а без бы был была были было в во вы где да для до его ее если же за и из или их к как когда кто ли
        мы на не но о об он она они от по почему при с со так то у уже что это я""",
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _STOP_WORDS.items()}

# Question words and particles of Chinese and Japanese, cut out of a query's unspaced runs.
UNSPACED_STOP_WORDS = (
    "为什么|為什麼|什么时候|是什么|什么|什麼|是多少|多少|怎么样|怎么|怎麼|如何|哪一[个种年]|哪[个些里种位年]?|是谁|谁"
    "|我们|我們|关于|關於|[吗嗎呢]|について|でしょうか|ですか|ますか|ましたか|なぜ|どこ|どのような|どんな|いつ"
    "|何と(?:いう|言う|呼ばれる|呼ぶ)か?|は何か?$|は誰か?$"
)
QUESTION_WORDS = (
    r"[?¿]|\b(?:what|when|where|which|who|whom|whose|why|how|cuando|donde|cual|quien|cuant[oa]s?)\b"
    r"|^(?:is|are|was|were|do|does|did|can|should|has|have|que|como|por que)\b"
    r"|什么|什麼|怎么|[哪谁誰吗嗎何]|多少|ですか|なぜ|いつ|どこ"
)
# Words that only ask what went on, beside a time: "what happened yesterday", "¿qué hice ayer?",
# "昨日何をした".
EVENT_WORDS = (
    "happen(?:ed|ing|s)?|done|go|going|went|get|got|up|work(?:ed|ing)?|writ(?:e|ten)|wrote|notes?|entry|entries|show"
    "|tell|(?:any|every|some)thing|summary|summari[sz]e|paso|ocurrio|sucedio|hice|hicimos|hizo|hecho|notas?|resumen"
    "|[我的都做干发發生了过過事情些有在啥何私はをがにのしたてまだっあいやき]+|笔记|日记|日記|メモ"
)

_ANY_STOP_WORD = frozenset[str]().union(*STOP_WORDS.values())


@cache
def _script(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{characters}]")


def detect(text: str, words: Iterable[str], least: int = 2) -> str | None:
    """The language of `text`, whose folded words are `words`; None with fewer than `least` of its
    stop words.
    """
    if not text.isascii() and (language := _by_script(text)):
        return language
    distinct = set(words)
    common = distinct & _ANY_STOP_WORD
    votes = {language: len(common & stop_words) for language, stop_words in STOP_WORDS.items()}
    best = max(votes, key=votes.__getitem__)  # ties go to the earlier, commoner language
    if best == ENGLISH:
        return ENGLISH if votes[best] >= least else None
    # Letters and short words turn up in any language as flags, names and abbreviations.
    distinctive = sum(len(word) > 1 for word in (distinct & STOP_WORDS[best]) - STOP_WORDS[ENGLISH])
    if distinctive >= least and votes[best] * 16 >= min(len(distinct), 80):
        return best
    if ("¿" in text or "ñ" in text) and not votes[ENGLISH]:
        return "spanish"
    return ENGLISH if votes[ENGLISH] >= least else None


def _by_script(text: str) -> str | None:
    sample = text[:2000]
    latin = len(_script("A-Za-zÀ-ɏ").findall(sample))
    other = sum(map(str.isalpha, sample)) - latin
    if not other:
        return None
    han, kana, hangul = (len(_script(script).findall(sample)) for script in (HAN, KANA, HANGUL))
    if (han + kana + hangul) * 6 > latin:  # one such character says as much as several letters
        return "korean" if hangul > han + kana else "japanese" if kana * 10 > han else "chinese"
    if other > latin:
        return "russian" if _script("а-я").search(sample) else "other"
    return None


def stemming_language(language: str) -> str:
    return ENGLISH if language in UNSTEMMED else language
