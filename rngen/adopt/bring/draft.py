"""A profile in the making, which is rendered and mended until it gives back the objects that it was made from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rngen.adopt.bring.families import Family, families_in
from rngen.adopt.bring.layout import profile_text
from rngen.adopt.bring.lifting import lift
from rngen.adopt.bring.pods import less
from rngen.adopt.bring.workloads import workload_fields
from rngen.adopt.normal.forms import meaning
from rngen.diagnostics.finding import Finding, InputError, Severity, error, has_errors
from rngen.diagnostics.paths import Json
from rngen.diagnostics.positions import Source
from rngen.kube.index import Index
from rngen.kube.kinds import qualified
from rngen.kube.manifest import Manifest
from rngen.kube.problem import Problem
from rngen.load import ObjectSet, Options, load_profile
from rngen.rules.engine import outcomes
from rngen.rules.waivers import Waivers

REASON = "Kept as found on import."
Identity = tuple[str, str]
Mismatch = tuple[Manifest, Json | None]
"""An object, and the meaning of what was rendered for it."""


class Draft:
    def __init__(self, objects: list[Manifest], settings: Json) -> None:
        self.families = {family.name: family for family in families_in(Index(objects))}
        self.workloads = {name: workload_fields(family) for name, family in self.families.items()}
        self.settings = settings
        self._objects = objects
        self._meanings = {_identity(manifest): meaning(manifest.data) for manifest in objects}

    @property
    def raw_objects(self) -> list[Manifest]:
        claimed = {member for family in self.families.values() for member in family.members}
        return [manifest for manifest in self._objects if manifest not in claimed]

    def proven_text(self, path: Path) -> str:
        """Text that renders the same objects, with no error. Raises InputError if there is none."""
        while True:
            text = profile_text(self.settings, *lift(self.workloads), self._raw_section())
            loaded = load_profile(path, Options(), source=Source(str(path), text))
            rendered = {_identity(manifest): meaning(manifest.data) for manifest in loaded.index.manifests}
            wrong = {key: rendered.get(key) for key, wanted in self._meanings.items() if rendered.get(key) != wanted}
            if wrong or has_errors(loaded.findings) or len(rendered) != len(self._meanings):
                if not self._mend(wrong):
                    raise InputError(*self._failures(wrong, loaded))
            elif not self._waive(loaded.index):
                return text

    def _raw_section(self) -> dict[str, Json]:
        section: dict[str, Json] = {}
        for manifest in self.raw_objects:
            key, metadata = f"{manifest.kind}/{manifest.name}", less(manifest.data["metadata"], "name", "namespace")
            if key in section:  # the same kind and name in another API group
                key, metadata = f"{key}.{manifest.group or 'core'}", {"name": manifest.name} | metadata
            body = less(manifest.data, "apiVersion", "kind", "metadata")
            section[key] = {"apiVersion": manifest.api_version} | ({"metadata": metadata} if metadata else {}) | body
        return section

    def _mend(self, wrong: dict[Identity, Json | None]) -> bool:
        """Each family that is wrong takes one step: patches, then its companions as raw objects, then all of it."""
        mended = False
        for family in list(self.families.values()):
            mismatches = [(member, wrong[key]) for member in family.members if (key := _identity(member)) in wrong]
            if not mismatches:
                continue
            mended = True
            if "patches" not in self.workloads[family.name] and all(got for _, got in mismatches):
                self.workloads[family.name]["patches"] = self._patches(family, mismatches)
            elif len(family.members) > 1:
                self.families[family.name] = alone = Family(family.workload)
                self.workloads[family.name] = workload_fields(alone)
            else:
                del self.families[family.name], self.workloads[family.name]
        return mended

    def _patches(self, family: Family, mismatches: list[Mismatch]) -> Json:
        has_services = len(family.services) > 1
        return {
            f"Service/{member.name}" if has_services and member.kind == "Service" else member.kind: _patch(
                got, self._meanings[_identity(member)]
            )
            for member, got in mismatches
        }

    def _waive(self, index: Index) -> bool:
        """Whether any error or warning was not yet waived."""
        waivers, added = Waivers(index), False
        for rule, problem in outcomes(index):
            if not isinstance(problem, Problem) or (problem.severity or rule.severity) is Severity.NOTE:
                continue
            owner = self.workloads.get(problem.manifest.facts.name) if problem.manifest else None
            allowed = (owner or self.settings).get("allow", {})
            if rule.name not in allowed and not waivers.waives(rule, problem):
                (owner or self.settings)["allow"], added = allowed | {rule.name: REASON}, True
        return added

    def _failures(self, wrong: dict[Identity, Json | None], loaded: ObjectSet) -> Iterator[Finding]:
        yield from loaded.findings
        for manifest in self._objects:
            if _identity(manifest) in wrong and not (loaded.findings and not loaded.index.manifests):
                message = f"no profile that rngen can write renders {manifest} as it is"
                fix = "leave it out of the input, and keep applying it as a manifest"
                yield error("not-importable", message, fix, manifest.origin.locate(manifest, ("metadata", "name")))


def _identity(manifest: Manifest) -> Identity:
    return qualified(manifest.kind, manifest.api_version), manifest.name


def _patch(got: Any, wanted: Any) -> Any:
    """What `patches` needs to make one value the other."""
    if isinstance(got, dict) and isinstance(wanted, dict):
        return {key: _patch(got.get(key), wanted.get(key)) for key in wanted | got if got.get(key) != wanted.get(key)}
    if (names := _names(got)) and names == _names(wanted):
        return _patch(dict(zip(names, got, strict=True)), dict(zip(names, wanted, strict=True)))
    return wanted


def _names(items: Any) -> list[str] | None:
    if isinstance(items, list) and all(isinstance(item, dict) and "name" in item for item in items):
        return [item["name"] for item in items]
    return None
