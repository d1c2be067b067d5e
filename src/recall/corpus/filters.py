"""Reads the user's filters."""

import os
import re
import unicodedata
from collections.abc import Iterator
from datetime import date

from recall.analysis.kinds import kind_key
from recall.analysis.words import fold
from recall.config import Config
from recall.errors import UsageError
from recall.formats.markdown.properties import linked_name, normal_key
from recall.plumbing.globs import glob_regex, is_glob
from recall.plumbing.printable import well_formed
from recall.records import Criteria, Filters, Notice, Values
from recall.store import selection
from recall.store.index import Index

_MOST_VALUES = 100
_LISTED = 20
Options = list[tuple[str, str]]


def read_filters(filters: Filters, config: Config, index: Index, today: date) -> tuple[Criteria, list[Notice]]:
    """The criteria, and a line for each value that no note has."""
    facets: list[Options] = []
    notices = []
    for option in ("scope", "kind", "tag", "project", "where"):
        values = [well_formed(value) for value in _values(getattr(filters, option), option)]
        if values and not (option in ("scope", "kind") and "all" in map(fold, values)):
            readings = {value: _facets(option, value) for value in values}
            facets.append([facet for options in readings.values() for facet in options])
            unknown = (value for value, options in readings.items() if not selection.has_facet(index, options))
            notices += [_unknown_value(index, option, value, readings[value]) for value in unknown]
    paths = []
    for value in _values(filters.path, "path"):
        value = (
            re.sub("[\0\ud800-\udc7f\udd00-\udfff]", "\ufffd", value) if not value.isprintable() else value
        )  # in no name
        rules = list(_path_rules(value, config, index))
        paths += rules
        if not selection.has_path(index, rules):
            roots = ", ".join(dict.fromkeys(source.root for source in config.sources))
            notices.append(Notice("unknown_filter", f"No note matches --path {value}. Paths start from: {roots}."))
    since = _bound(filters.since, "--since", config, today)
    until = _bound(filters.until, "--until", config, today)
    if since and until and since > until:
        notices.append(Notice("unknown_filter", f"--since {since} is after --until {until}, so no note can match."))
    return Criteria(facets, paths, since, until), notices


def _values(values: Values, option: str) -> list[str]:
    listed = [value.strip() for value in ([values] if isinstance(values, str) else values) if value.strip()]
    if len(listed) > _MOST_VALUES:
        raise UsageError(f"--{option} was given {len(listed)} times; the limit is {_MOST_VALUES}.")
    return listed


def _facets(option: str, value: str) -> Options:
    if option == "where":
        key, equals, wanted = value.partition("=")
        if not equals or not key.strip():
            raise UsageError(f"--where {value} needs the form KEY=VALUE, such as --where owner=ana.")
        key, wanted = normal_key(fold(key)), fold(linked_name(wanted.strip()))
        return [(f"={key}", wanted), *([("tag", wanted)] if key == "tags" else [])]
    name = linked_name(value)
    if option == "tag":
        return [("tag", fold(name).lstrip("#"))]
    readings = {"kind": kind_key(name), "scope": fold(name), "project": fold(name)}
    return [(key, readings[key]) for key in (("scope", "kind") if option == "scope" else (option,))]


def _unknown_value(index: Index, option: str, value: str, options: Options) -> Notice:
    keys = [key for key, _ in options[: 2 if option == "scope" else 1]]
    known = [name for key in keys for name in selection.facet_values(index, key, _LISTED + 1)]
    noun = "values"
    if option == "where" and not known:
        known, noun = selection.property_keys(index, _LISTED + 1), "keys"
    listed = ", ".join(name[:60] for name in known[:_LISTED]) + (", …" if len(known) > _LISTED else "")
    there_are = f"The {noun} there are: {listed}." if known else "No note has one at all."
    return Notice("unknown_filter", f"No note matches --{option} {value}. {there_are}")


def _path_rules(value: str, config: Config, index: Index) -> Iterator[tuple[str, str | None]]:
    """A whole folder or file name matches only itself; anything else is a glob or the start of a name."""
    spellings = dict.fromkeys(unicodedata.normalize(form, os.path.expanduser(value)) for form in ("NFC", "NFD"))
    roots = list(dict.fromkeys(source.root for source in config.sources))
    for starts in (roots, [str(config.base)]):
        paths = dict.fromkeys(os.path.normpath(os.path.join(start, name)) for start in starts for name in spellings)
        if os.path.isabs(value):
            paths[os.path.realpath(value)] = None
        whole = [rule for path in paths for rule in _whole_name(path) if selection.has_path(index, [rule])]
        rules = whole or [_pattern(path, value, starts) for path in paths]
        if selection.has_path(index, rules):
            break
    yield from rules


def _whole_name(path: str) -> list[tuple[str, str | None]]:
    return [(path.rstrip("/") + "/", None), (path, re.escape(path) + r"\Z")]


def _pattern(path: str, value: str, starts: list[str]) -> tuple[str, str | None]:
    if not is_glob(value):
        return path + "/" * value.endswith("/"), None
    start = next((start.rstrip("/") + "/" for start in starts if path.startswith(start)), "")
    pattern = path.removeprefix(start)
    anywhere = "" if "/" in value else "**/"  # as in gitignore, a bare name matches at any depth
    return start, re.escape(start) + glob_regex(anywhere + pattern)


def _bound(value: str | None, option: str, config: Config, today: date) -> str | None:
    if not value:
        return None
    from recall.analysis.periods import read_bound

    return str(read_bound(well_formed(value)[:100], option, today, config.date_order)[option == "--until"])
