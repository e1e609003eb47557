"""Finds what looks like a credential anywhere in an object, so that it can be named and never printed."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from rngen.kube.credentials import is_credential, mentions_credential

PRIVATE_KEY = "PRIVATE KEY-----"
_SETTING = re.compile(r"""(?<![\w.-])([\w.-]{1,100})["']? {0,3}[=:] {0,3}(?=["']?([^\s"',;&]{1,200}))""")
_FLAG = re.compile(r"--?[\w.-]+")
_BEARER = re.compile(r"\b(?:Bearer|Basic) [\w.+/=-]{8}")


def credentials_in(value: Any, name: str = "") -> Iterator[str]:
    """The name of each variable, key, flag or setting that holds one. `name` is that of the value itself."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from credentials_in(item, str(value.get("name", key)) if key == "value" else key)
    elif isinstance(value, list):
        for before, item in zip([None, *value], value, strict=False):
            follows_flag = isinstance(before, str) and _FLAG.fullmatch(before) and not str(item).startswith("-")
            yield from credentials_in(item, str(before) if follows_flag else name)
    elif isinstance(value, str):
        yield from _in_text(value, name)


@lru_cache(maxsize=4096)
def _in_text(value: str, name: str) -> tuple[str, ...]:
    if is_credential(name, value) or PRIVATE_KEY in value or _BEARER.search(value):
        return (name,)
    settings = _SETTING.findall(value) if mentions_credential(value) else ()
    return tuple(key for key, text in settings if is_credential(key, text))


def holds_credential(value: Any, name: str = "") -> bool:
    return next(credentials_in(value, name), None) is not None
