"""Reads the user's filters."""

import os
import re
import unicodedata
from collections.abc import Iterator

from recall.config import Config
from recall.corpus import Corpus
from recall.errors import UsageError
from recall.parsing.paths import kind_key
from recall.parsing.properties import linked_name, normal_key
from recall.reporting import Notices, counted
from recall.results import Filters, Values
from recall.store import selection
from recall.store.index import Index
from recall.store.selection import Criteria
from recall.system.escaping import encodable
from recall.system.globs import glob_regex, is_glob
from recall.text.analyzer import fold
from recall.text.dates import today

_MAX_VALUES = 100
_LISTED = 20
_IN_NO_NAME = "[\0\ud800-\udc7f\udd00-\udfff]"
Options = list[tuple[str, str]]
PathRule = tuple[str, str | None]


def read_filters(corpus: Corpus, filters: Filters) -> Criteria:
    """Turn filters into criteria. Each value that no note has gets a notice."""
    index, config, notices = corpus.index, corpus.config, corpus.notices
    facets = []
    for option in ("scope", "kind", "tag", "project", "where"):
        values = [encodable(value) for value in _values(getattr(filters, option), option)]
        means_any = option in ("scope", "kind") and "all" in map(fold, values)
        if values and not means_any:
            facets.append(_known_facets(index, option, values, notices))
    paths = _known_paths(index, config, "path", _values(filters.path, "path"), notices)
    since = _bound(filters.since, "--since", config)
    until = _bound(filters.until, "--until", config)
    if since and until and since > until:
        notices.add(
            "unknown_filter", f"--since {since} is after --until {until}, so no note can match."
        )
    unwanted = []
    for option, given in (("tag", filters.not_tag), ("kind", filters.not_kind)):
        unwanted += _known_facets(
            index, option, list(map(encodable, _values(given, f"not-{option}"))), notices
        )
    unwanted_paths = _known_paths(
        index, config, "not-path", _values(filters.not_path, "not-path"), notices
    )
    criteria = Criteria(facets, paths, since, until, unwanted, unwanted_paths)
    if criteria.is_dated and (
        undated := selection.undated_left_out(index, criteria, index.totals())
    ):
        left_out = f"The date filter left out {counted(undated, 'note')} with no date of their own"
        notices.add(
            "undated", f"{left_out}, going by the last change. Search without it to see them."
        )
    return criteria


def _known_facets(index: Index, option: str, values: list[str], notices: Notices) -> Options:
    facets = []
    for value in values:
        readings = _facets(option, value)
        facets += readings
        if not selection.has_facet(index, readings):
            notices.add("unknown_filter", _unknown_value(index, option, value, readings))
    return facets


def _known_paths(
    index: Index, config: Config, option: str, values: list[str], notices: Notices
) -> list[PathRule]:
    paths = []
    for value in values:
        if not value.isprintable():
            value = re.sub(_IN_NO_NAME, "\ufffd", value)
        rules = list(_path_rules(value, config, index))
        paths += rules
        if not selection.has_path(index, rules):
            roots = ", ".join(config.roots)
            notices.add(
                "unknown_filter", f"No note matches --{option} {value}. Paths start from: {roots}."
            )
    return paths


def _values(values: Values, option: str) -> list[str]:
    listed = [
        value.strip()
        for value in ([values] if isinstance(values, str) else values)
        if value.strip()
    ]
    if len(listed) > _MAX_VALUES:
        raise UsageError(f"--{option} was given {len(listed)} times; the limit is {_MAX_VALUES}.")
    return listed


def _facets(option: str, value: str) -> Options:
    if option == "where":
        key, equals, wanted = value.partition("=")
        if not equals or not key.strip():
            raise UsageError(
                f"--where {value} needs the form KEY=VALUE, such as --where owner=ana."
            )
        key, wanted = normal_key(fold(key)), fold(linked_name(wanted.strip()))
        return [(f"={key}", wanted), *([("tag", wanted)] if key == "tags" else [])]
    name = linked_name(value)
    if option == "tag":
        return [("tag", fold(name).lstrip("#"))]
    readings = {"kind": kind_key(name), "scope": fold(name), "project": fold(name)}
    return [(key, readings[key]) for key in (("scope", "kind") if option == "scope" else (option,))]


def _unknown_value(index: Index, option: str, value: str, options: Options) -> str:
    keys = [key for key, _ in options[: 2 if option == "scope" else 1]]
    known = [name for key in keys for name in selection.facet_values(index, key, _LISTED + 1)]
    noun = "values"
    if option == "where" and not known:
        known, noun = selection.property_keys(index, _LISTED + 1), "keys"
    listed = ", ".join(name[:60] for name in known[:_LISTED]) + (
        ", …" if len(known) > _LISTED else ""
    )
    there_are = f"The {noun} there are: {listed}." if known else "No note has one at all."
    return f"No note matches --{option} {value}. {there_are}"


def _path_rules(value: str, config: Config, index: Index) -> Iterator[PathRule]:
    """A whole folder or file name matches only itself; anything else is a glob or the start of a
    name.
    """
    spellings = dict.fromkeys(
        unicodedata.normalize(form, os.path.expanduser(value)) for form in ("NFC", "NFD")
    )
    for starts in (config.roots, [str(config.base)]):
        paths = dict.fromkeys(
            os.path.normpath(os.path.join(start, name)) for start in starts for name in spellings
        )
        if os.path.isabs(value):
            paths[os.path.realpath(value)] = None
        whole = [
            rule
            for path in paths
            for rule in _whole_name(path)
            if selection.has_path(index, [rule])
        ]
        rules = whole or [_pattern(path, value, starts) for path in paths]
        if selection.has_path(index, rules):
            break
    yield from rules


def _whole_name(path: str) -> list[PathRule]:
    return [(path.rstrip("/") + "/", None), (path, re.escape(path) + r"\Z")]


def _pattern(path: str, value: str, starts: list[str]) -> PathRule:
    if not is_glob(value):
        return path + "/" * value.endswith("/"), None
    start = next((start.rstrip("/") + "/" for start in starts if path.startswith(start)), "")
    pattern = path.removeprefix(start)
    anywhere = "" if "/" in value else "**/"  # as in gitignore, a bare name matches at any depth
    return start, re.escape(start) + glob_regex(anywhere + pattern)


def _bound(value: str | None, option: str, config: Config) -> str | None:
    if not value:
        return None
    from recall.text.periods import read_bound

    first, last = read_bound(encodable(value)[:100], option, today(), config.date_order)
    return str(last if option == "--until" else first)
