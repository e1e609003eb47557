"""Parsed YAML, paths into it, and helpers on both."""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]
DataPath = tuple[str | int, ...]


def dig(data: Any, *path: str | int) -> Any:
    """Return the value at a path, or None where the path leads nowhere."""
    try:
        for step in path:
            if data is None:
                break
            data = data.get(step) if type(data) is dict else data[step]
    except (LookupError, TypeError):
        return None
    return data


def maps_in(items: Any) -> Iterator[tuple[int, Json]]:
    """Yield the maps of a list with their positions, where no schema has checked that it is a list of maps."""
    if isinstance(items, list):
        yield from ((position, item) for position, item in enumerate(items) if isinstance(item, dict))


def texts_in(value: Any, path: DataPath = ()) -> Iterator[tuple[DataPath, str]]:
    """Yield each text that is a value, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(child, (*path, step))


def without(data: Any, path: DataPath) -> Any:
    """Return a copy without the value at a path. Parsed data is shared, so it is never changed in place."""
    step, *rest = path
    copy = data.copy()
    if rest:
        copy[step] = without(data[step], tuple(rest))
    else:
        del copy[step]
    return copy


def dotted(path: DataPath, data: Any = None) -> str:
    """Return a path as people write it. Given the data, list items go by their names: `containers[api].image`."""
    text = ""
    for step in path:
        data = dig(data, step)
        if isinstance(step, int):
            text += f"[{dig(data, 'name') or step}]"
        elif "." in step:
            text += f'["{step}"]'
        else:
            text += f".{step}"
    return text.removeprefix(".")
