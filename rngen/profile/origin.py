"""From a path in a profile to the file, line and spelling of the layer that set it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

import yaml

from rngen.data import DataPath, Json, dig
from rngen.diagnostics.finding import Location
from rngen.kube.manifest import Manifest, spell_edit
from rngen.profile.layering.merging import Layer, contributions, deleting_layer
from rngen.profile.layering.objects import by_names, nearest_setters
from rngen.profile.profile import Profile
from rngen.profile.schema.shorthands import MAIN_PORT
from rngen.profile.workload import ResolvedWorkload
from rngen.yamlio.edits import Edit

MAIN_PORT_NUMBER = ("ports", MAIN_PORT, "containerPort")


class Place(NamedTuple):
    """A path in one layer."""

    layer: Layer
    path: DataPath

    def locate(self, *, key: bool = False) -> Location:
        return self.layer.locate_in_file(self._in_file(), key=key)

    def written_text(self) -> str | None:
        """Return the scalar as the file has it, with its variables."""
        node = self.layer.document.node(self._in_file())
        return str(node.value) if isinstance(node, yaml.ScalarNode) else None

    def spell(self, value: Any, *, delete: bool, name_file: bool) -> str:
        """Return the words that tell an author how to set or delete this value."""
        path = self._in_file()
        document = self.layer.document
        if self.path == MAIN_PORT_NUMBER and not delete:
            path = (*self.layer.path, *main_port_path(dig(document.data, *self.layer.path) or {}))
        existing = len(path) - 1
        while existing > 0 and not isinstance(document.node(path[:existing]), yaml.CollectionNode):
            existing -= 1
        words = spell_edit(Edit(path, value), existing, document.data, delete=delete)
        if name_file:
            return f"in {document.source.name}, {words}"
        return words

    def _in_file(self) -> DataPath:
        """Return the path as the file spells it, where `ports.http` may be `port`."""
        path = self.layer.path_in_file(self.path)
        for depth, step in enumerate(path):
            if step == "ports" and path[depth + 1 : depth + 2] == (MAIN_PORT,):
                short = (*path[:depth], "port")
                if self.layer.document.node(short):
                    return short + path[depth + 2 :]
                break
        return path


def main_port_path(written: Json) -> DataPath:
    """Return where the main port's number goes in a workload as it is written: in the short form, if that fits."""
    if isinstance(written.get("port"), dict):
        return ("port", "containerPort")
    if "port" in written or "ports" not in written:
        return ("port",)
    return MAIN_PORT_NUMBER


@lru_cache(maxsize=256)
def resolved_again(profile: Profile, name: str) -> ResolvedWorkload:
    """Resolve a workload for a finding or an edit, so that a clean run need not keep every workload's values."""
    return profile.workload(name)


def setter_in_workload(workload: ResolvedWorkload, path: DataPath) -> Place | None:
    """Return the place in the strongest layer that set a value, or that set what it is inherited from."""
    if not path:
        return None
    for candidate in (path, *_inherited_from(path)):
        setters = contributions(workload.layers, candidate)
        if setters:
            return Place(setters[-1][0], candidate)
    return None


def place_in_objects(layers: Sequence[Layer], path: DataPath) -> Place:
    """Return the place in the strongest layer that set a value of a raw object, or the most of its path."""
    setter = nearest_setters(layers, path)[0][-1]
    return Place(setter.layer, setter.path)


def place_in_workload(workload: ResolvedWorkload, path: DataPath) -> Place:
    """Return the place that set or deleted a value, else the nearest one in the workload's own entries."""
    layer = deleting_layer(workload.layers, path)
    if layer and not layer.built_in:
        return Place(layer, path)
    setter = setter_in_workload(workload, path)
    if setter and not setter.layer.built_in:
        return setter
    return _nearest([layer for layer in workload.layers if layer.is_own], path)


def _inherited_from(path: DataPath) -> list[DataPath]:
    """Return the paths from which the value at a path may be inherited."""
    section = path[0]
    if section in ("jobs", "cronJobs", "sidecars", "initContainers"):
        in_container = path[2:]
        if not in_container:
            return []
        if in_container[0] == "initContainers":  # of a job
            field = in_container[2:]
            if field == ("image",):
                return [field]
            return [("containerDefaults", *field)] if field else []
        if section in ("jobs", "cronJobs"):
            return [in_container, ("containerDefaults", *in_container)]
        return [("containerDefaults", *in_container)]
    sources: list[DataPath] = [("containerDefaults", *path)]
    if len(path) > 1 and path[-2] in ("labels", "annotations"):
        sources.append(path[-2:])  # an object's labels and annotations include the workload's
    return sources


def _nearest(layers: Sequence[Layer], path: DataPath) -> Place:
    for length in range(len(path), 0, -1):
        setters = contributions(layers, path[:length])
        if setters:
            return Place(setters[-1][0], path)
    return Place(layers[0], path)


class ProfileOrigin(NamedTuple):
    """The top of a profile or, with a `prefix`, one of its raw objects or of a workload's."""

    profile: Profile
    prefix: DataPath = ()
    workload: str = ""

    @property
    def layers(self) -> Sequence[Layer]:
        return resolved_again(self.profile, self.workload).layers if self.workload else self.profile.layers

    def locate(self, manifest: Manifest | None, path: DataPath, *, key: bool = False) -> Location:
        return self._place(path).locate(key=key)

    def spell(self, manifest: Manifest | None, edit: Edit) -> str:
        setters, unset = nearest_setters(self.layers, self.prefix + edit.path)
        is_only_setter = bool(unset) or not self._is_set_below(setters[-1].layer, edit.path)
        return self._place(edit.path).spell(edit.value, delete=is_only_setter, name_file=len(self.profile.files) > 1)

    def _is_set_below(self, layer: Layer, path: DataPath) -> bool:
        """Return whether a weaker layer's value would show if this layer's were removed."""
        weaker = list(takewhile(lambda other: other is not layer, self.layers))
        full_path = self.prefix + path
        merged = resolved_again(self.profile, self.workload).values if self.workload else self.profile.settings
        _, unset = nearest_setters(weaker, by_names(merged, full_path))
        return not unset

    def _place(self, path: DataPath) -> Place:
        if self.prefix:
            setters, unset = nearest_setters(self.layers, self.prefix + path)
            return Place(setters[-1].layer, setters[-1].path + unset)
        place = _nearest(self.profile.layers, self.prefix + path)
        if place.path and place.path[0] in place.layer.data:
            return place
        return Place(self.profile.layers[-1], path)
