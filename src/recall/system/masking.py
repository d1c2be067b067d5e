"""Masks credentials in well-known formats."""

import re
from typing import Any

MASK = "[redacted]"

# Each pattern starts with a literal, which the regex engine finds quickly. Group 1, if any, is
# kept.
_FORMATS = {
    "gh": r"gh[pousr]_[A-Za-z0-9]{30,}",
    "github_pat_": r"github_pat_\w{22,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "sk-": r"sk-(?=[\w-]{0,200}?[0-9A-Z])(?:(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,}[\w-]*)",
    "pa-": r"pa-(?=[\w-]{0,40}?[A-Z])[\w-]{40,}",
    "k_live_": r"[sr]k_live_\w{16,}",
    "k_test_": r"[sr]k_test_\w{16,}",
    "whsec_": r"whsec_\w{24,}",
    "xox": r"xox[abeprs]-[\w-]{10,}",
    "xapp-": r"xapp-\d-[\w-]{10,}",
    "hooks.slack.com": r"(hooks\.slack\.com/services/)[\w/]{20,}",
    "AKIA": r"AKIA[A-Z0-9]{16}",
    "ASIA": r"ASIA[A-Z0-9]{16}",
    "ecret": r"((?:aws_secret_access_key|SecretAccessKey)[\s\"'`*=:|]{1,12})[\w/+]{40}",
    "AWS_SECRET": r"(AWS_SECRET_ACCESS_KEY[\s\"'`*=:|]{1,12})[\w/+]{40}",
    "AIza": r"AIza[\w-]{35}",
    "ya29.": r"ya29\.[\w-]{20,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "npm_": r"npm_[A-Za-z0-9]{36}",
    "pypi-": r"pypi-AgE[\w-]{40,}",
    "dop_v1_": r"dop_v1_[a-f0-9]{64}",
    "SG.": r"SG\.[\w-]{20,64}\.[\w-]{40,}",
    "AGE-SECRET-KEY-": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "eyJ": r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    "earer ": r"([Bb]earer +)(?=[\w.~+/-]{0,60}?\d)[\w.~+/-]{20,}=*",
    "BEARER ": r"(BEARER +)(?=[\w.~+/-]{0,60}?\d)[\w.~+/-]{20,}=*",
    "uthorization": r"([Aa]uthorization[\"']?: ?[\"']?(?i:basic|token) +)[\w+/-]{16,}=*",
}
_URL_PASSWORD = r"(://[^\s:/]{0,100}:)(?![$<{]|\d{1,5}[?#,)\]])[^\s/]{3,200}(?=@)"
# The key's lines may be indented, quoted or escaped as \n, and its last line may have been cut off.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S]){0,16000}+-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:[\s>]|\\n)++[A-Za-z0-9+/=]{20,}+)*+)"
)


def redact(text: str) -> str:
    """The text with credentials masked. The number of lines is kept, so that citations hold."""
    if "\\_" in text or "\\-" in text:  # an editor escapes these in what is pasted
        text = re.sub(
            r"(?<![\w\\-])(?:[\w-]|\\[_-]){20,}+", _masked_if_escaped, text, flags=re.ASCII
        )
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, lambda match: MASK + "\n" * match[0].count("\n"), text)
    for marker, pattern in _FORMATS.items():
        if marker in text:
            text = re.sub(pattern, _mask, text, flags=re.ASCII)
    return re.sub(_URL_PASSWORD, rf"\1{MASK}", text) if "@" in text else text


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
    before = match.string[max(match.start() - 2, 0) : match.start()]
    if (
        match[0].startswith(("sk-", "pa-"))
        and before[-1:].isalpha()
        and before.isascii()
        and before != "\\n"
    ):
        return match[0]  # the end of a word: task-, spa-
    return (match[1] if match.lastindex else "") + MASK
