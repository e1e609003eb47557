"""The two operations on layers: what several have in common, and what one adds to another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rngen.data import DataPath, Json, dig
from rngen.profile.layering.merging import WholeMap
from rngen.profile.layering.objects import apply_patch
from rngen.profile.schema.shorthands import mark_whole_fields

_ORDERED = frozenset({"env", "volumes", "volumeMounts", "ports", "sidecars", "initContainers", "triggers"})
"""Maps that stand for lists. A stronger layer can only add to their end."""
_OF_WHOLE_ENTRIES = frozenset({"env", "volumes", "patches"})
_COMPANIONS = ("disruptionBudget", "ingress", "httpRoute", "networkPolicy")
_RAW = ("objects", "patches")
_NOTHING = object()
_FLOW_LINE = 80


class OrderError(Exception):
    """No layer can turn the weaker ones into the wanted value, as that would need another order."""

    def __init__(self, path: DataPath) -> None:
        super().__init__(path)
        self.key = str(path[0])


class Quorum(NamedTuple):
    """How many of the layers must agree, as shares."""

    has_key: float
    has_value: float
    has_object: float
    holds_place: float
    """For an entry that differs, but is left in as `{}` so that those after it keep their order."""


EVERY_ENVIRONMENT = Quorum(has_key=1, has_value=1, has_object=0.6, holds_place=0)
MOST_WORKLOADS = Quorum(has_key=0.9, has_value=0.6, has_object=0.9, holds_place=0.9)
MOST_IN_ONE_ENVIRONMENT = Quorum(has_key=0.6, has_value=0.5, has_object=0.6, holds_place=0.9)


def common(layers: Sequence[Json], quorum: Quorum, base: Json, path: DataPath = ()) -> Json:
    """Return what enough of the layers say. They all lie above `base`."""
    keys = list(dict.fromkeys(key for layer in layers for key in layer))
    new_keys = [key for key in keys if key not in base] if is_ordered(path) else []
    shared = {}
    for key in keys:
        values = [layer[key] for layer in layers if key in layer]
        is_object = path == ("objects",) or (not path and key in _COMPANIONS)
        if len(values) >= (quorum.has_object if is_object else quorum.has_key) * len(layers):
            value = _common_value(values, quorum, base.get(key), (*path, key))
            if value is not _NOTHING:
                shared[key] = value
    if not new_keys:
        return shared
    placed = {key: value for key, value in shared.items() if key in base}
    return placed | _leading(
        [{key: layer[key] for key in layer if key not in base} for layer in layers], shared, quorum
    )


def difference(base: Json, wanted: Json, path: DataPath = ()) -> Json:
    """Return the layer that turns `base` into `wanted`. Raises OrderError if there is none."""
    if is_ordered(path):
        kept = [key for key in base if key in wanted]
        if kept != list(wanted)[: len(kept)]:
            raise OrderError(path)
    layer: Json = {key: None for key in base if key not in wanted}
    for key, value in wanted.items():
        change = _change(base[key], value, (*path, key)) if key in base else value
        if change is not _NOTHING:
            layer[key] = change
    return layer


def leaves(layer: Json, path: DataPath = ()) -> Iterator[tuple[DataPath, Any]]:
    """Yield each value that is shared whole or not at all."""
    for key, value in layer.items():
        if isinstance(value, dict) and value and not _is_whole(value, (*path, key)):
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def weight(layer: Json) -> int:
    """Return about how many lines a layer takes."""
    return sum(leaf_weight(value) for _, value in leaves(layer))


def leaf_weight(value: Any) -> int:
    return 1 + len(repr(value)) // _FLOW_LINE


def is_ordered(path: DataPath) -> bool:
    return bool(path) and path[-1] in _ORDERED and path[0] not in _RAW


def _is_whole(value: Json, path: DataPath) -> bool:
    if path[0] == "objects":
        return isinstance(value, WholeMap) or (len(path) == 4 and "file" in value)
    return isinstance(value, WholeMap) or (len(path) > 1 and path[-2] in _OF_WHOLE_ENTRIES)


def _common_value(values: list[Any], quorum: Quorum, base: Any, path: DataPath) -> Any:
    if all(isinstance(value, dict) and not _is_whole(value, path) for value in values) and any(values):
        return common(values, quorum, base if isinstance(base, dict) else {}, path) or _NOTHING
    value, count = _most_common(values)
    # Only the very same value can stand below one that would merge with it by name.
    must_agree = isinstance(value, dict | list) and (path[0] in _RAW or is_ordered(path)) and not dig(value, "file")
    return value if count >= (1 if must_agree else quorum.has_value) * len(values) else _NOTHING


def _most_common(values: Sequence[Any]) -> tuple[Any, int]:
    spellings = [_spelling(value) for value in values]
    spelling, count = Counter(spellings).most_common(1)[0]
    return values[spellings.index(spelling)], count


def _spelling(value: Any) -> str:
    """Return the same text for equal values, whatever the order of their keys."""
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{key!r}: {_spelling(item)}" for key, item in value.items())) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_spelling, value)) + "]"
    return repr(value)


def _leading(layers: Sequence[Json], shared: Json, quorum: Quorum) -> Json:
    """Return the shared entries that can come first for every layer."""
    waiting = [list(layer) for layer in layers]
    taken: list[tuple[str, Any]] = []
    worthwhile = saving = best_saving = 0
    while key := _next_key(waiting, shared, quorum):
        count = sum(key in layer for layer in layers)
        taken.append((key, shared.get(key, {})))
        saving += (count if key in shared else 0) - 1 - (len(layers) - count)
        if key in shared and saving >= best_saving:
            worthwhile, best_saving = len(taken), saving
        waiting = [keys[1:] if keys[:1] == [key] else keys for keys in waiting]
    return dict(taken[:worthwhile])


def _next_key(waiting: list[list[str]], shared: Json, quorum: Quorum) -> str | None:
    for key, count in Counter(keys[0] for keys in waiting if keys).most_common():
        is_wanted = key in shared or count >= quorum.holds_place * len(waiting)
        if is_wanted and not any(key in keys and key != keys[0] for keys in waiting):
            return key
    return None


def _change(below: Any, value: Any, path: DataPath) -> Any:
    if below == value and repr(below) == repr(value):  # equal in order and types too
        return _NOTHING
    if isinstance(below, dict) and isinstance(value, dict) and not _is_whole(value, path):
        return difference(below, value, path) or _NOTHING
    if below == value and (type(below) is type(value) or isinstance(value, dict | list)):
        return _NOTHING
    if path[0] in _RAW and isinstance(value, list):
        field = str(path[-1])
        if apply_patch(below, mark_whole_fields(value, field), field) != value:
            raise OrderError(path)
    elif is_ordered(path) and isinstance(below, list):
        raise OrderError(path)
    return _in_place_of(below, value)


def _in_place_of(below: Any, value: Any) -> Any:
    """Return all of a value, with nulls for what a merge would keep of the one below."""
    if not isinstance(below, dict) or type(value) is not dict:
        return value
    return {key: _in_place_of(below.get(key), value.get(key)) for key in value | below}
