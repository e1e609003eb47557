"""How layers combine: maps merge by key, lists replace, and null deletes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rngen.diagnostics.paths import DataPath, Json
from rngen.diagnostics.positions import Document

_NEVER_MERGED = "selector"
_FIRST_POSITION = 0  # a map with this key stands for a list of unnamed items


class Layer(NamedTuple):
    """One section of one file."""

    data: Json
    document: Document
    path: DataPath = ()
    built_in: bool = False


def merge(weaker: dict[Any, Any], stronger: dict[Any, Any]) -> Json:
    """Both are left as they are, and the result shares with `weaker` what `stronger` does not touch."""
    merged = weaker.copy()
    for key, value in stronger.items():
        if value is None:
            merged.pop(key, None)
        elif type(value) is dict:
            below = merged.get(key)
            merges = type(below) is dict and key != _NEVER_MERGED and _FIRST_POSITION not in value
            merged[key] = merge(below if merges else {}, value)  # type: ignore[arg-type]
        else:
            merged[key] = without_nulls(value) if type(value) is list else value
    return merged


def merge_all(base: Json, layers: Iterable[Json]) -> Json:
    for layer in layers:
        base = merge(base, layer)
    return base


def without_nulls(value: Any) -> Any:
    if type(value) is list:
        return [without_nulls(item) for item in value]  # a null item deletes nothing, and may be a value
    return merge({}, value) if type(value) is dict else value


def only_deletes(value: Any) -> bool:
    """Whether a layer's value sets nothing. An empty map does set something: it asks for an object on its defaults."""
    return value is None or (type(value) is dict and bool(value) and all(map(only_deletes, value.values())))


def contributions(layers: Sequence[Layer], path: DataPath) -> list[tuple[Layer, Any]]:
    """The layers that have a value at a path, weakest first, less those whose value a stronger one deleted."""
    found: list[tuple[Layer, Any]] = []
    for layer in layers:
        value: Any = layer.data
        for step in path:
            if step in (value if type(value) is dict else range(len(value)) if type(value) is list else ()):
                value = value[step]
            else:
                if type(value) is not dict or _FIRST_POSITION in value:
                    found.clear()
                break
        else:
            found = [] if value is None else [*found, (layer, value)]
    return found


def deleter(layers: Sequence[Layer], path: DataPath) -> Layer | None:
    """The layer whose null keeps a path empty, whatever weaker layers say."""
    for layer in reversed(layers):
        value: Any = layer.data
        for step in path:
            if type(value) is not dict or step not in value:
                break
            if (value := value[step]) is None:
                return layer
        else:
            return None
    return None
