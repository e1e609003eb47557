"""Walks over the text in a profile's data."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from rngen.data import DataPath, Json


def less(data: Json, *keys: str) -> Json:
    return {key: value for key, value in data.items() if key not in keys}


def with_values(value: Any, change: Callable[[DataPath, str], Any], path: DataPath = ()) -> Any:
    """Return a copy in which each text that is a value is changed."""
    if isinstance(value, str):
        return change(path, value)
    if isinstance(value, dict):
        return type(value)((key, with_values(child, change, (*path, key))) for key, child in value.items())
    if isinstance(value, list):
        return [with_values(child, change, (*path, position)) for position, child in enumerate(value)]
    return value


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Return a copy in which each key and text is changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return type(value)((change(key), with_texts(child, change)) for key, child in value.items())
    if isinstance(value, list):
        return [with_texts(child, change) for child in value]
    return value


def shared_start(lists: Sequence[Sequence[str]]) -> list[str]:
    """Return the words that all of the lists start with."""
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))]


def shared_end(lists: Sequence[Sequence[str]]) -> list[str]:
    return shared_start([words[::-1] for words in lists])[::-1]
