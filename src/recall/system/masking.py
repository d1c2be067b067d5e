"""Masks credentials in well-known formats."""

import re
from typing import Any, NamedTuple

MASK = "[redacted]"


class Format(NamedTuple):
    """One kind of credential. Group 1 of its pattern, if there is one, is kept."""

    markers: tuple[str, ...]  # a text with none of them is spared the pattern
    pattern: str


# A token starts a word, though it may follow an escape such as \n or %3D.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
# A random string has a long run of letters and digits. A name in code breaks into words.
_RANDOM = r"(?=[\w-]{0,200}?(?=[A-Za-z]{0,15}\d|[a-z0-9]{0,15}[A-Z])[A-Za-z0-9]{16})"
_ASSIGNED = r"(?:\[None\]|\bvalue\b|[\s\\\"'`*=:|\]]){1,40}"
# After a name such as DB_PASSWORD, a value has a letter and a digit. Code and placeholders stay.
_SECRET_NAME = r"(?:PASSWORD|PASSWD|SECRET|TOKEN|(?:API|SECRET|ACCESS|PRIVATE)_?KEY)"
_SECRET_VALUE = (
    r"(?![$<{%/~]|\./|\w{1,60}[(\[]|\w{1,60}\.\w{1,60}[.(\[]|[a-z]+\d*[_.-][a-z_.\d-]*+(?!\w))"
    r"(?=[^\s\"'`&;,]{0,60}?\d)(?=[^\s\"'`&;,]{0,60}?[A-Za-z])"
    r"(?![A-Z]+\d*_[A-Z_\d]*+(?!\w))[\w!#%*+./=@^~$-]{7,}[\w!#=@]"
)


def _token(prefixes: str, rest: str) -> Format:
    markers = tuple(prefixes.split())
    return Format(markers, f"{_START}(?:{'|'.join(map(re.escape, markers))}){rest}")


# tests/test_masking.py has a credential and a harmless look-alike for each.
FORMATS = {
    "GitHub": _token("ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{30,}"),
    "GitHub, fine-grained": _token("github_pat_", rf"{_RANDOM}\w{{22,}}"),
    "GitLab": _token("glpat- glrt- gldt- glptt- gloas-", r"(?=[\w-]{0,20}[A-Z0-9])[\w-]{20,}"),
    "Anthropic, OpenAI": _token(
        "sk-ant- sk-proj- sk-or- sk-svcacct- sk-admin-", r"(?=[\w-]{0,200}?[0-9A-Z])[\w-]{20,}"
    ),
    "OpenAI, older": _token("sk-", rf"(?=[A-Za-z0-9]{{20}}){_RANDOM}[\w-]+"),
    "Voyage": _token("pa-", r"(?=[\w-]{0,40}?[a-z0-9][A-Z])(?=[\w-]{0,40}?\d)[\w-]{40,}"),
    "Stripe": _token("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16,}\w*"),
    "Slack": _token("xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", r"(?=[\w-]{0,20}\d)[\w-]{10,}"),
    "Slack webhook": Format(("hooks.slack.com",), r"(hooks\.slack\.com/services/)[\w/]{20,}"),
    "AWS key id": _token("AKIA ASIA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    "AWS secret": Format(
        ("ecret", "ECRET"), rf"((?i:secret[ _]?access[ _]?key){_ASSIGNED})[\w/+]{{40}}(?![\w/+])"
    ),
    "AWS secret, in the console's CSV": Format(
        ("AKIA",), r"(?<=AKIA[A-Z0-9]{16})(,)[A-Za-z0-9/+]{40}(?![\w/+])"
    ),
    "AWS session": Format(
        ("ession", "ESSION"), rf"((?i:session[ _]?token){_ASSIGNED})[A-Za-z0-9/+]{{100,}}=*"
    ),
    "Google key": _token("AIza", r"[\w-]{35}"),
    "Google OAuth": _token("ya29. GOCSPX-", r"[\w-]{20,}"),
    "Hugging Face": _token("hf_", r"[A-Za-z0-9]{30,}"),
    "npm": _token("npm_", r"[A-Za-z0-9]{36}"),
    "PyPI": _token("pypi-AgE", r"[\w-]{40,}"),
    "DigitalOcean": _token("dop_v1_ doo_v1_ dor_v1_", r"[a-f0-9]{64}"),
    "SendGrid": _token("SG.", r"[\w-]{20,64}\.[\w-]{40,}"),
    "age": _token("AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}"),
    "JWT": Format(("eyJ",), rf"(?<![_-]){_START}eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*"),
    "Bearer": Format(
        ("earer ", "BEARER "),
        r"((?i:bearer) +)(?![\w.-]{1,30}/[a-z][\w.-]{0,30}/[a-z])"  # which is a path
        r"(?=[\w.~+/|-]{0,60}?\d)(?:\d{1,9}\|)?[\w.~+/-]{20,}=*",
    ),
    "Authorization": Format(
        ("uthorization",),
        r"([Aa]uthorization[\"']?: ?[\"']?(?i:basic|token) +)[\w+/-]{16,}=*",
    ),
    "API key header": Format(
        ("pi-key", "pi-Key", "PI-Key", "PI-KEY"),
        r"((?i:x-api-key)[\"']?: ?[\"']?)(?=[\w-]{0,60}?\d)[\w-]{16,}",
    ),
    "Password in a URL": Format(
        ("@",),
        r"(:\\?/\\?/[^\s:/]{0,100}:)(?![$<{]|\d{1,5}[/?#,)\]])"  # which is a variable, or a port
        r"(?:[^\s/]{3,200}|[^\s@:]{3,200})(?=@(?!sha\d+:))",
    ),
    "Environment variable": Format(
        ("PASSW", "SECRET", "TOKEN", "KEY"),
        rf"({_SECRET_NAME}(?:=|: )\\?[\"']?){_SECRET_VALUE}",
    ),
    "Quoted password": Format(
        ("assword", "ecret"),
        rf"((?i:password|secret)\\?[\"']? ?[:=] ?\\?[\"']){_SECRET_VALUE}(?=\\?[\"'])",
    ),
    "Password as a parameter": Format(("assword=",), rf"((?:[?&;]|--)[Pp]assword=){_SECRET_VALUE}"),
    "curl": Format(
        ("curl ",),
        r"(\bcurl (?:(?!&&)[^\n|;]){0,200}?(?<= )(?:-u|--user) [\"']?[\w.@-]{1,60}:)"
        r"(?![$<{\[])[^\s\"'`]{6,}",
    ),
}
# The CSV is known by the key id before it, so it goes first.
_IN_ORDER = sorted(FORMATS.values(), key=lambda each: each.markers != ("AKIA",))
_PATTERNS_BY_MARKER = [(marker, each.pattern) for each in _IN_ORDER for marker in each.markers]

_KEY_LINE = r"-----(?:BEGIN|END) [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# A key's lines may be indented, quoted, numbered or escaped as \n, and its end may be cut off.
_BETWEEN_LINES = r"(?:[\s>\"',#*│→]|\\+[nrt]|\+\s|\d{1,6}[\s:|→])*+"
_PRIVATE_KEY = (
    rf"(?=-----BEGIN){_KEY_LINE}"
    rf"(?:{_BETWEEN_LINES}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{1,100}})*+"
    rf"(?:{_BETWEEN_LINES}[A-Za-z0-9+/=]{{20,}}+)++"
    rf"(?:(?:{_BETWEEN_LINES}[A-Za-z0-9+/=]++){{0,2}}{_BETWEEN_LINES}(?=-----END){_KEY_LINE})?"
)


def redact(text: str) -> str:
    """Mask the credentials in a text. The number of lines is kept, so that citations hold."""
    if "\\_" in text or "\\-" in text:  # an editor escapes these in what is pasted
        word = r"(?<![\w\\-])(?:[\w-]|\\[_-]){20,}+"
        text = re.sub(word, _masked_if_escaped, text, flags=re.ASCII)
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, lambda match: MASK + "\n" * match[0].count("\n"), text)
    for marker, pattern in _PATTERNS_BY_MARKER:
        if marker in text:
            text = re.sub(pattern, _mask, text, flags=re.ASCII)
    return text


def _masked_if_escaped(match: re.Match[str]) -> str:
    plain = match[0].replace("\\", "")
    masked = redact(plain) if plain != match[0] else plain
    return masked if masked != plain else match[0]


def redact_within(value: Any) -> Any:
    """Every text inside plain data."""
    if isinstance(value, dict):
        return {key: redact_within(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_within(item) for item in value]
    return redact(value) if isinstance(value, str) and len(value) > 15 else value


def _mask(match: re.Match[str]) -> str:
    return (match[1] if match.lastindex else "") + MASK
