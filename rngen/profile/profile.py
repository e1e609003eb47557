"""A whole profile: its settings, its variables and its workloads."""

import os
from collections.abc import KeysView, Sequence
from pathlib import Path

from rngen.data import DataPath, Json
from rngen.diagnostics.finding import Finding, InputError
from rngen.diagnostics.positions import Source
from rngen.files.reading import Root
from rngen.profile.glob_conflicts import glob_conflicts
from rngen.profile.layering.merging import Layer, merge_all
from rngen.profile.layering.objects import merge_objects
from rngen.profile.loading import Chain, FileReader, ProfileFile, missing_file, parse_file, refuse_nul, refuse_outside
from rngen.profile.parameters import NO_PARAMETERS, Parameters
from rngen.profile.variables.profile_variables import ProfileVariables
from rngen.profile.variables.substitution import Substitution, unresolved_in
from rngen.profile.variables.unsubstituted import unsubstituted_variables
from rngen.profile.workload import ResolvedWorkload
from rngen.profile.workloads import Workloads
from rngen.yamlio.writer import dump

_NOT_SETTINGS = ("extends", "environment", "vars", "archetypes", "defaults", "workloads", "overrides")


class Profile:
    """The merged files of a profile. `findings` has what was wrong in them, and the rest is usable without it."""

    def __init__(self, files: Sequence[ProfileFile], root: Root, parameters: Parameters = NO_PARAMETERS) -> None:
        self.files = files
        self.root = root
        self.parameters = parameters
        self.findings: list[Finding] = [finding for file in files for finding in file.findings]
        self.layers = [Layer(file.data, file.document) for file in files]
        self.environment = files[-1].path.stem
        """Its name, and its directory under `render -o`."""
        self.variables: ProfileVariables | None = None
        self._directories = {file.document: file.path.parent for file in files}
        self._refused = {path[:2] if path[:1] == ("workloads",) else () for file in files for path in file.refused}

        own_layers = [layer for layer, file in zip(self.layers, files, strict=True) if file.path == files[-1].path]
        named_by = next((layer for layer in reversed(own_layers) if layer.data.get("environment")), None)
        if named_by:
            self.environment = named_by.data["environment"]
        if ProfileVariables.are_used(self.layers, parameters):
            self._substitute(named_by)
        else:
            self.findings += unsubstituted_variables(self.layers)
        self.settings = self._merge_settings()
        self._workloads = Workloads(self.layers, self.variables)
        self.findings += self._workloads.findings

    @classmethod
    def read(
        cls, path: Path, root: Path | None = None, source: Source | None = None, parameters: Parameters = NO_PARAMETERS
    ) -> "Profile":
        """Read a profile, with `source` in place of the text at `path`. Raises InputError if a file is unreadable."""
        reader = FileReader({os.path.realpath(path): source} if source else {})
        return cls.of(Chain(path, Root.around(path, root), reader), parameters)

    @classmethod
    def of(cls, chain: Chain, parameters: Parameters = NO_PARAMETERS) -> "Profile":
        files = list(chain.files.values())
        faults = chain.unreadable or glob_conflicts(chain)
        if faults:
            raise InputError(*faults, *(finding for file in files for finding in file.findings))
        return cls(files, chain.root, parameters)

    def with_overlay(self, data: Json) -> "Profile":
        """Return the same profile with one more file on top."""
        overlay = parse_file(self.files[-1].path, Source(self.name, dump(data)))
        return Profile([*self.files, overlay], self.root, self.parameters)

    @property
    def name(self) -> str:
        return self.files[-1].document.source.name

    @property
    def workload_names(self) -> KeysView[str]:
        return self._workloads.names

    def workload(self, name: str) -> ResolvedWorkload:
        """Return a workload with its layers merged and its variables substituted. Raises InputError if that fails."""
        return self._workloads.resolve(name)

    def suggest_workload(self, word: str) -> str:
        return self._workloads.suggest(word)

    def has_refused_values(self, name: str) -> bool:
        """Return whether a value that failed validation may be why this workload lacks one."""
        return not self._refused.isdisjoint([(), ("workloads", name), ("workloads",)])

    def path_named(self, layer: Layer, path: DataPath, written: str) -> Path:
        """Return the existing file or directory that a layer names. Raises InputError outside the root."""
        target = self._directories[layer.document] / written.replace("\\", "/")
        if "\0" in written:
            raise refuse_nul(layer.locate(path))
        if not self.root.contains(target):
            raise refuse_outside(self.root, written, layer.locate(path))
        if not target.exists():
            raise missing_file(target, written, layer.locate(path))
        return target

    def _substitute(self, environment_named_by: Layer | None) -> None:
        """Substitute the variables outside the workloads, which have scopes of their own."""
        variables = ProfileVariables(self.layers, self.environment, self.parameters)
        substitution = Substitution(variables.top)
        if environment_named_by:
            self.environment = substitution.text(environment_named_by, ("environment",), self.environment)
            self.findings += unresolved_in(self.environment)
        self.layers = [variables.substitute(substitution, layer, _NOT_SETTINGS) for layer in self.layers]
        self.findings += variables.findings()
        self.variables = variables

    def _merge_settings(self) -> Json:
        sections = (
            {key: part for key, part in layer.data.items() if key not in _NOT_SETTINGS} for layer in self.layers
        )
        settings = merge_all({}, sections)
        if self.parameters.namespace:
            settings["namespace"] = self.parameters.namespace
        objects = merge_objects(self.layers) if settings.pop("objects", None) is not None else None
        if self.variables:
            settings = self._without_unresolved(settings)
        if objects is not None:
            settings["objects"] = self._without_unresolved(objects) if self.variables else objects
        return settings

    def _without_unresolved(self, entries: Json) -> Json:
        """Report the entries whose variables failed, and return the others."""
        resolved = {}
        for key, value in entries.items():
            faults = list(unresolved_in([key, value]))
            self.findings += faults
            if not faults:
                resolved[key] = value
        return resolved
