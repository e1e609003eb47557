"""A workload's `patches`, applied to its rendered objects."""

import re
from typing import Any

from rngen.diagnostics.paths import Json, dig
from rngen.diagnostics.wording import suggest
from rngen.files.yaml_writer import dump
from rngen.kube.conform import conform_object
from rngen.profile.merging import contributions, without_nulls
from rngen.render.blueprint import Blueprint

_DELETE = "$patch"
_IDENTITIES = {"volumeMounts": ("mountPath", "name"), "volumeDevices": ("devicePath", "name")}
_SPEC_COMMENT = re.compile(r"^spec:\n(?: *#.*\n)+", re.MULTILINE)


def targets_of(data: Json) -> tuple[str, str]:
    return data["kind"], f"{data['kind']}/{data['metadata'].get('name')}"


def patched(blueprint: Blueprint, data: Json) -> Json:
    """The object itself if no patch names it. Patches apply layer by layer, so that their nulls reach it."""
    layers = blueprint.workload.layers
    patches = [patch for target in targets_of(data) for _, patch in contributions(layers, ("patches", target))]
    for patch in patches:
        data = _apply(data, patch)
    return conform_object(data) if patches else data


def rewritten(data: Json, text: str) -> str:
    """A patched object as text. It keeps the comment that says why `replicas` is missing."""
    comment = _SPEC_COMMENT.search(text) if dig(data, "spec", "replicas") is None else None
    return dump(data).replace("\nspec:\n", f"\n{comment[0]}", 1) if comment else dump(data)


def refuse_unused(blueprint: Blueprint, targets: list[str]) -> None:
    """Only the workload's own patches must fit: those for every workload apply where they can."""
    for target in sorted(blueprint.values.get("patches", {}).keys() - targets):
        setters = contributions(blueprint.workload.layers, ("patches", target))
        if any(layer.path[0] == "workloads" for layer, _ in setters):
            message = f"`{blueprint.name}` renders no `{target}` to patch"
            raise blueprint.refuse(("patches", target), message, suggest(target, dict.fromkeys(targets)))


def _apply(value: Any, patch: Any, field: str = "") -> Any:
    for identity in _IDENTITIES.get(field, ("name",)):
        if _all_have(value, identity) and (changes := _by_identity(patch, identity)) is not None:
            return _apply_to_items(value, changes, identity)
    if type(patch) is not dict:
        return without_nulls(patch)
    merged = dict(value) if type(value) is dict else {}
    for key, item in patch.items():
        if item is None:
            merged.pop(key, None)
        else:
            merged[key] = _apply(merged.get(key), item, key)
    return merged


def _by_identity(patch: Any, identity: str) -> Json | None:
    """The patch of a list as a map, if each of its items says which it is. A map's keys are names or paths."""
    if _all_have(patch, identity):
        return {str(item[identity]): None if item.get(_DELETE) == "delete" else item for item in patch}
    is_map = type(patch) is dict and (identity == "name" or all(key.startswith("/") for key in patch))
    return patch if is_map else None


def _apply_to_items(items: list[Json], changes: Json, identity: str) -> list[Any]:
    known = {str(item[identity]) for item in items}
    kept = [_apply(item, change) for item in items if (change := changes.get(str(item[identity]), {})) is not None]
    added = (
        {identity: key} | change if type(change) is dict else change
        for key, change in changes.items()
        if key not in known and change is not None
    )
    return [*kept, *map(without_nulls, added)]


def _all_have(items: Any, key: str) -> bool:
    return type(items) is list and bool(items) and all(isinstance(dig(item, key), str | int) for item in items)
