"""Plain data to YAML that reads the same under every YAML version.

PyYAML's emitter leaves `y`, `1e3` and `089` bare, which kubectl reads as a boolean and two numbers.
"""

import json
import re
from functools import lru_cache
from typing import Any

_BARE = re.compile(
    r"""(?!(?i:y|n|yes|no|on|off|true|false|null|nan|inf|infinity)\Z)
    (?: (?:--?)?[A-Za-z/][\w./@%+=-]*(?:[:\ ][\w/][\w./@%+=-]*)*   # words, paths, flags, images
      | [1-9][0-9]*(?:[mkMGT%]|[KMGTPE]i)                           # quantities and percentages
    )""",
    re.VERBOSE | re.ASCII,
)
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")
_LONGEST_SIMPLE_KEY = 1000
_COLLECTIONS = (dict, list)
_SCALARS = {str, int, bool}


@lru_cache(maxsize=1024, typed=True)
def scalar(value: str | int | float | bool | None) -> str:
    """Return a scalar, in quotes unless every YAML version reads it the same without."""
    if isinstance(value, str):
        if _BARE.fullmatch(value):
            return value
        return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
    text = json.dumps(value)
    # YAML 1.1 takes `1e-05` for text, and `1.0e-05` for a number.
    if isinstance(value, float) and "." not in text:
        return text.replace("e", ".0e")
    return text


def flow(value: Any) -> str:
    """Return a value on one line: `{cpu: 500m}`."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key, '')}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    return scalar(value)


def block(value: Any, indent: str = "") -> str:
    """Return a map or list in block style. The caller has already written `indent` on the first line."""
    if not value:
        return flow(value)
    lines = []
    if isinstance(value, dict):
        for key, item in value.items():
            if type(item) in _SCALARS:
                lines.append(_scalar_field(key, item, indent))
            elif type(item) in _COLLECTIONS and item:
                inner = indent + "  "
                lines.append(f"{_key(key, indent)}:\n{inner}{block(item, inner)}")
            else:
                lines.append(f"{_key(key, indent)}:{after_key(item, indent + '  ')}")
    elif isinstance(value, list):
        inner = indent + "  "
        for item in value:
            if isinstance(item, _COLLECTIONS):
                lines.append(f"- {block(item, inner)}")
            else:
                lines.append(f"-{after_key(item, inner)}")
    else:
        return scalar(value)
    return f"\n{indent}".join(lines)


def after_key(value: Any, indent: str) -> str:
    """Return what follows a key's colon. `indent` is that of the value's own lines, if it needs any."""
    if isinstance(value, str):
        if "\n" in value and _fits_literal_block(value):
            lines = (f"\n{indent}{line}" if line else "\n" for line in value.removesuffix("\n").split("\n"))
            header = " |" if value.endswith("\n") else " |-"
            return header + "".join(lines)
    elif isinstance(value, _COLLECTIONS):
        if value:
            return f"\n{indent}{block(value, indent)}"
        return f" {flow(value)}"
    return f" {scalar(value)}"


def dump(value: Any) -> str:
    return block(value) + "\n"


@lru_cache(maxsize=1024, typed=True)
def _scalar_field(key: str, value: str | int, indent: str) -> str:
    return f"{_key(key, indent)}:{after_key(value, indent + '  ')}"


@lru_cache(maxsize=4096)
def _key(key: str, indent: str) -> str:
    text = scalar(key)
    if len(text) <= _LONGEST_SIMPLE_KEY:
        return text
    return f"? {text}\n{indent}"


def _fits_literal_block(text: str) -> bool:
    """Return whether `|` keeps the text exactly, even after an editor or hook has trimmed the ends of lines."""
    return (
        text.replace("\n", "").replace("\t", "").isprintable()
        and not text[0].isspace()
        and not text.removesuffix("\n")[-1].isspace()
        and " \n" not in text
        and "\t\n" not in text
    )
