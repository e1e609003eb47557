"""Keys with no value. YAML reads them as null, but most are left over from lines that were commented out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rngen.diagnostics.finding import Finding, InputError, error
from rngen.diagnostics.paths import DataPath, dotted
from rngen.profile.exclusive import HANDLERS
from rngen.profile.merging import contributions
from rngen.profile.origin import setter_in_workload
from rngen.profile.profile import Profile

# A key that nothing is indented under. Looking for one first spares most files the search for positions.
_MAYBE_BLANK = re.compile(r"^( *+)[^:#\n]++:(?:\s*+#.*+|\s*\n|\s*\Z)++(?!\1[ -])|: *[,}]", re.MULTILINE)
_LAYER_DEPTHS: dict[str | int, int] = {"archetypes": 2, "defaults": 1, "workloads": 2, "overrides": 1}


def ambiguous_blanks(profile: Profile) -> Iterator[Finding]:
    """Only a written `null` deletes. A blank that changes nothing is let be."""
    for position, layer in enumerate(profile.layers):
        document = layer.document
        nulls = list(_nulls(document.data, ())) if layer.data else []  # the file may not even be a map
        for path in nulls if nulls and _MAYBE_BLANK.search(document.source.text) else ():
            if getattr(document.node(path), "value", None) != "":
                continue
            if path[-1] in HANDLERS or path[-2:-1] == ("env",):
                empty = "{}" if path[-1] in HANDLERS else '""'
                fix = f"write `{path[-1]}: {empty}` to set it, or `{path[-1]}: null` to delete it"
            elif _deletes(profile, position, path):
                fix = f"remove the key to keep what it inherits, or write `{path[-1]}: null` to delete that"
            else:
                continue
            yield error("empty-key", f"`{dotted(path)}` has no value", fix, document.locate(path))


def _nulls(section: dict[str, Any], path: DataPath) -> Iterator[DataPath]:
    for key, value in section.items():
        if value is None:
            yield (*path, key)
        elif type(value) is dict:
            yield from _nulls(value, (*path, key))


def _deletes(profile: Profile, file: int, path: DataPath) -> bool:
    """Whether a weaker layer has a value at this path of the profile's file number `file`."""
    if (depth := _LAYER_DEPTHS.get(path[0], len(path))) >= len(path):
        return bool(contributions(profile.layers[:file], path))
    place, names = (profile.layers[file].document, path[:depth]), profile.workload_names
    for name in names & {path[1]} if path[0] == "workloads" else names:
        with suppress(InputError):  # a missing archetype has a finding of its own
            workload = profile.workload(name)
            places = [(layer.document, layer.path) for layer in workload.layers]
            weaker = workload.layers[: places.index(place)] if place in places else ()
            if setter_in_workload(workload._replace(layers=weaker), path[depth:]):
                return True
    return False
