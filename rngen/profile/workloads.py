"""Finds the layers of each of a profile's workloads, and merges them."""

from collections import defaultdict
from collections.abc import KeysView, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from rngen.data import DataPath, Json, without
from rngen.diagnostics.finding import Finding, InputError, error
from rngen.diagnostics.positions import Document
from rngen.diagnostics.similar_names import SimilarNames
from rngen.diagnostics.wording import one_of, suggest
from rngen.files.limits import MAX_EXTENDS_DEPTH
from rngen.profile import section_defaults
from rngen.profile.archetypes import BUILT_IN, built_in_layers
from rngen.profile.layering.merging import Layer, contributions, merge_all, only_deletes
from rngen.profile.layering.objects import merge_objects
from rngen.profile.like import like_layers
from rngen.profile.variables.profile_variables import ProfileVariables, faults_of
from rngen.profile.variables.scope import definitions_in
from rngen.profile.variables.substitution import Substitution, unresolved_in
from rngen.profile.workload import ResolvedWorkload, resolve

_RECENT_WORKLOADS = 256


class _Like(NamedTuple):
    layer: Layer
    other: str


class Workloads:
    def __init__(self, files: Sequence[Layer], variables: ProfileVariables | None) -> None:
        self.findings: list[Finding] = []
        self._files = files
        self._variables = variables
        self._defaults = self._layers_at("defaults")
        self._overrides = self._layers_at("overrides")
        shared = (entry for layer in self._defaults + self._overrides for entry in layer.data.items())
        self._maybe_unasked = {key for key, value in shared if key == "ingress" or only_deletes(value)}
        self._entries = self._layers_by_name("workloads")
        self._archetypes = self._layers_by_name("archetypes")
        self._archetype_chains: dict[str, list[Layer]] = {}
        self._merged_bases: dict[tuple[int, ...], Json] = {}
        self._resolve_other = lru_cache(_RECENT_WORKLOADS)(self.resolve)
        for name in self._archetypes.keys() & BUILT_IN:
            fix = f"give yours another name, with `extends: {name}`"
            location = self._archetypes[name][0].locate((), key=True)
            self.findings.append(error("bad-value", f"`{name}` is built in", fix, location))

    @property
    def names(self) -> KeysView[str]:
        return self._entries.keys()

    def resolve(self, name: str) -> ResolvedWorkload:
        """Return a workload with its layers merged. Raises InputError on its archetype, `like` or variables."""
        weaker, stronger = self._layers_of(name)
        layers = weaker + self._like(name, weaker, stronger) + stronger
        substitution = None
        if self._variables:
            substitution = Substitution(self._variables.scope_of(name, layers))
            layers = [self._variables.substitute(substitution, layer) for layer in layers]
        values = self._merge(layers, weaker)
        for key in self._maybe_unasked & values.keys():
            if not section_defaults.is_asked_for(key, layers):
                values = without(values, (key,))
        if section_defaults.KEY in values:
            layers, values = section_defaults.apply(layers, values)
        if "objects" in values:
            values = values | {"objects": merge_objects(layers)}
        workload = resolve(name, values, layers)
        if substitution:
            _refuse_unresolved(workload, substitution, self._entries[name])
        return workload

    def suggest(self, word: str, but: str = "") -> str:
        """Return the fix for a word that should be the name of a workload, other than `but`."""
        count = len(self._entries) - int(but in self._entries)
        if not count:
            return "remove it"
        intended = self._similar_names.closest(word, lambda name: name != but)
        if intended:
            return f"did you mean `{intended}`?"
        return one_of((name for name in self._entries if name != but), count)

    @cached_property
    def _similar_names(self) -> SimilarNames:
        return SimilarNames(self._entries)

    def _layers_of(self, name: str) -> tuple[list[Layer], list[Layer]]:
        """Return a workload's layers below what it takes through `like`, and those above."""
        stronger = self._entries[name] + self._overrides
        return self._archetype_of(name, stronger) + self._defaults, stronger

    def _merge(self, layers: list[Layer], shared: list[Layer]) -> Json:
        """Merge the layers. The weakest are shared with other workloads, up to the first that has variables."""
        count = 0
        while count < len(shared) and layers[count].data is shared[count].data:
            count += 1
        key = tuple(id(layer.data) for layer in shared[:count])
        if key not in self._merged_bases:
            self._merged_bases[key] = merge_all({}, (layer.data for layer in shared[:count]))
        return merge_all(self._merged_bases[key], [layer.data for layer in layers[count:]])

    def _like(self, name: str, weaker: list[Layer], stronger: list[Layer]) -> list[Layer]:
        like = self._like_in(name, weaker + stronger)
        if not like:
            return []
        self._require_an_end(name, like)
        return like_layers(self._resolve_other(like.other), like.layer, stronger)

    def _like_in(self, name: str, layers: list[Layer]) -> _Like | None:
        setters = contributions(layers, ("like",))
        if not setters:
            return None
        layer, other = setters[-1]
        if self._variables:
            substitution = Substitution(self._variables.scope_of(name, layers))
            other = substitution.text(layer, ("like",), other)
            if substitution.has_failures:
                raise InputError(*unresolved_in(other))
        if other not in self._entries:
            fix = self.suggest(other, but=name)
            raise InputError(error("bad-value", f"there is no workload `{other}`", fix, layer.locate(("like",))))
        return _Like(layer, other)

    def _require_an_end(self, name: str, first: _Like) -> None:
        """Raise InputError if a chain of `like` is a circle, or too long."""
        trail = [name]
        like: _Like | None = first
        while like:
            if like.other in trail:
                circle = ", ".join(sorted(trail[trail.index(like.other) :]))
                message = f"`like` never ends for these workloads: {circle}"
                fix = "remove `like` from the one that the others are like, or write `like: null` there"
                raise InputError(error("extends-cycle", message, fix, like.layer.locate(("like",))))
            if len(trail) > MAX_EXTENDS_DEPTH:
                message = f"`like` leads through more than {MAX_EXTENDS_DEPTH} workloads"
                fix = "name the workload at the end of the chain"
                raise InputError(error("limit", message, fix, first.layer.locate(("like",))))
            trail.append(like.other)
            weaker, stronger = self._layers_of(like.other)
            like = self._like_in(like.other, weaker + stronger)

    def _archetype_of(self, name: str, stronger: list[Layer]) -> list[Layer]:
        setters = contributions(self._defaults + stronger, ("archetype",))
        if not setters:
            raise self._no_archetype(name, stronger[0])
        layer, archetype = setters[-1]
        if archetype not in self._archetype_chains:
            self._archetype_chains[archetype] = self._archetype_layers(archetype, layer, "archetype", ())
        return self._archetype_chains[archetype]

    def _archetype_layers(self, name: str, named_by: Layer, key: str, trail: tuple[str, ...]) -> list[Layer]:
        if name in BUILT_IN:
            return list(built_in_layers(name))
        if name not in self._archetypes:
            fix = suggest(name, [*BUILT_IN, *self._archetypes])
            raise InputError(error("bad-value", f"there is no archetype `{name}`", fix, named_by.locate((key,))))
        if name in trail or len(trail) > MAX_EXTENDS_DEPTH:
            message = f"these archetypes never reach a built-in one: {' -> '.join([*trail, name])}"
            fix = "let one extend a built-in archetype"
            raise InputError(error("extends-cycle", message, fix, named_by.locate((key,))))
        layers = self._archetypes[name]
        parents = contributions(layers, ("extends",))
        if not parents:
            fix = "add `extends:` with another archetype, or with `bare` to start from nothing"
            location = layers[0].locate((), key=True)
            raise InputError(error("missing-value", f"archetype `{name}` extends none", fix, location))
        layer, parent = parents[-1]
        return self._archetype_layers(parent, layer, "extends", (*trail, name)) + layers

    def _no_archetype(self, name: str, entry: Layer) -> InputError:
        fix = f"add `archetype:`, and {suggest('', [*BUILT_IN, *self._archetypes])}"
        if "image" not in entry.data and "like" not in entry.data:  # so it may only be meant to adjust a workload
            intended = self._similar_workload(name, entry.document)
            if intended:
                fix = f"did you mean `{intended}`? If this is a new workload, {fix}"
        return InputError(error("missing-value", f"`{name}` has no `archetype`", fix, entry.locate((), key=True)))

    def _similar_workload(self, name: str, document: Document) -> str | None:
        """Return the workload of another file that this one may have been meant to adjust."""

        def is_elsewhere(other: str) -> bool:
            return self._entries[other][0].document is not document and other not in document.data["workloads"]

        return self._similar_names.closest(name, is_elsewhere)

    def _layers_at(self, key: str) -> list[Layer]:
        return [self._layer(data, file.document, (key,)) for file, data in contributions(self._files, (key,))]

    def _layer(self, data: Json, document: Document, path: DataPath) -> Layer:
        layer = Layer(data, document, path)
        return self._variables.with_profile_namespace(layer) if self._variables else layer

    def _layers_by_name(self, key: str) -> dict[str, list[Layer]]:
        layers: defaultdict[str, list[Layer]] = defaultdict(list)
        seen: set[str] = set()
        for section in self._layers_at(key):
            for written, data in section.data.items():
                name = written
                if self._variables:
                    name = Substitution(self._variables.top).text(section, (written,), written, key=True)
                    faults = list(unresolved_in(name))
                    if faults:
                        self.findings += faults
                        continue
                layer = Layer(data, section.document, (key, written))
                if data is not None:
                    layers[name].append(self._layer(data, section.document, layer.path))
                elif not layers.pop(name, None) and name not in seen:
                    message = f"`{name}` is empty, which deletes it, but no earlier file defines it"
                    fix = "indent its fields under it, or correct its name"
                    self.findings.append(error("bad-value", message, fix, layer.locate((), key=True)))
                seen.add(name)
        return dict(layers)


def _refuse_unresolved(workload: ResolvedWorkload, substitution: Substitution, entries: Sequence[Layer]) -> None:
    """Raise InputError for each text that failed and was not replaced, and for each faulty variable of its own."""
    faults = [finding for finding, _ in faults_of(substitution.scope, definitions_in(entries))]
    if substitution.has_failures:
        faults += unresolved_in({key: value for key, value in workload.values.items() if key != section_defaults.KEY})
    if faults:
        raise InputError(*dict.fromkeys(faults))
