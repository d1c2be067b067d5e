"""The words of each language. To add one, write its module and list it here."""

from recall.text.lang import chinese, english, japanese, spanish
from recall.text.lang.words import merged

LANGUAGES = {
    "english": english.WORDS,
    "spanish": spanish.WORDS,
    "chinese": chinese.WORDS,
    "japanese": japanese.WORDS,
}
ANY = merged(list(LANGUAGES.values()))
