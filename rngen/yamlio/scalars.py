"""What an unquoted YAML scalar means: to kubectl, and in a profile."""

import math
import re
from functools import lru_cache

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    spelling: value
    for words, value in (("y yes on true", True), ("n no off false", False), ("~ null", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_WORDS[""] = None
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9][0-9]*)")
_OLD_OCTAL = re.compile(r"[-+]?0[0-7]+")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_LONGEST_NUMBER = 100


@lru_cache(maxsize=1024)
def as_kubectl_reads(text: str) -> Scalar:
    """Resolve a scalar as go-yaml does: `y` is true, `1e3` and `089` are numbers, and `12:30` and dates are text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or len(text) > _LONGEST_NUMBER:
        return text
    digits = text.replace("_", "")
    if _INTEGER.fullmatch(digits):
        return int(digits, 8 if _OLD_OCTAL.fullmatch(digits) else 0)
    if not _FLOAT.fullmatch(digits):
        return text
    number = float(digits)
    if not math.isfinite(number):
        return text
    if number.is_integer() and abs(number) < 2**63:
        return int(number)
    return number


class Unquoted(str):
    """A scalar such as `1.10`, `089` or `no`. It is text in a text field, and a number or boolean elsewhere."""

    __slots__ = ()

    @property
    def value(self) -> Scalar:
        return as_kubectl_reads(str(self))


@lru_cache(maxsize=1024)
def as_typed(text: str) -> Scalar:
    """Resolve a scalar without losing its spelling: it is a number or boolean only if `spelled` restores the text."""
    value = as_kubectl_reads(text)
    if value is None or (not isinstance(value, float) and spelled(value) == text):
        return value
    return Unquoted(text)


def spelled(value: Scalar) -> str:
    """Return a scalar as YAML spells it without quotes."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)
