"""Makes a parsed note ready for both indexes."""

from hashlib import blake2b

from recall.analysis import languages
from recall.analysis.embeddable import embedded_parts
from recall.analysis.words import analyze, folded_words
from recall.records import ParsedNote
from recall.store.documents import Analyzed, Entry, FileState

_SPELLED_LENGTHS = range(4, 31)


def prepare(parsed: ParsedNote, state: FileState, language: str | None) -> Entry:
    """`language` overrides detection, except for scripts that no stemmer reads."""
    title, labels = parsed.note.title, " ".join(parsed.labels)
    words = [set(folded_words(reading)) for reading in parsed.readings]
    all_words = set(folded_words(f"{title} {labels}")).union(*words)
    sample = " ".join([title, *parsed.readings[:4]])
    of_note = languages.detect(sample, all_words) or languages.ENGLISH
    analyzed = []
    for number, (passage, reading, its_words) in enumerate(zip(parsed.passages, parsed.readings, words, strict=True)):
        detected = (languages.detect(reading, its_words, least=3) if len(words) > 1 else None) or of_note
        stemmed_as = language if language and detected not in languages.UNSTEMMED else detected
        head = analyze(f"{title} {passage.section} {'' if number else labels}", stemmed_as)
        digest = blake2b("\n".join(embedded_parts(title, passage.section, passage.text)).encode(), digest_size=16)
        analyzed.append(Analyzed(passage, stemmed_as, head, analyze(reading, stemmed_as), digest.digest()))
    spelled = {word for word in all_words if len(word) in _SPELLED_LENGTHS and (word.isascii() or max(word) < "\u0e00")}
    return Entry(state, parsed, analyzed, " ".join(spelled))
