"""A workload and its autoscaler with other settings, and what the rules say of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rngen.checks.engine import check
from rngen.data import DataPath, dig
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.object_set import ObjectSet
from rngen.simulate.engine.target import Target
from rngen.yamlio.edits import Edit

BUDGET_RULES = ("quota-exceeded", "quota-overcommitted", "connections-exceeded")

Objections = dict[tuple[str, DataPath, Severity], Violation]
"""Errors and warnings that are not waived, by rule, path and severity."""


class Settings(NamedTuple):
    """Edits to a workload's objects."""

    autoscaler: Sequence[Edit] = ()
    workload: Sequence[Edit] = ()
    in_profile: Sequence[Edit] = ()
    """The profile's words for those edits to the autoscaler that do not carry over, such as a pre-warm."""

    def by_manifest(self, target: Target) -> dict[Manifest, Sequence[Edit]]:
        """Return the edits of each object that has any."""
        edits = {}
        if target.autoscaler and self.autoscaler:
            edits[target.autoscaler.manifest] = self.autoscaler
        if self.workload:
            edits[target.workload.manifest] = self.workload
        return edits


def combined(parts: Iterable[Settings]) -> Settings:
    return Settings(*([edit for edits in field for edit in edits] for field in zip(*parts, strict=True)))


def with_value(data: Any, path: DataPath, value: Any) -> Any:
    """Return a copy with the value at a path. Maps that are missing on the way are made."""
    if not path:
        return value
    step = path[0]
    copy = data.copy()
    copy[step] = with_value(dig(data, step) or {}, path[1:], value)
    return copy


def edited_index(index: Index, edits: Mapping[Manifest, Iterable[Edit]]) -> Index:
    """Return the same objects, in the same order, with the edits made."""
    manifests = []
    for manifest in index.manifests:
        data = manifest.data
        for path, value in edits.get(manifest, ()):
            data = with_value(data, path, value)
        manifests.append(manifest if data is manifest.data else Manifest(data, manifest.origin, manifest.facts))
    return Index(manifests, index.version, index.facts, index.profile)


def edited(target: Target, settings: Settings) -> Target:
    """Return the target with other settings."""
    index = edited_index(target.index, settings.by_manifest(target))
    return _within(index, index.manifests[target.index.manifests.index(target.workload.manifest)], target)


def isolated(target: Target) -> Target:
    """Return the target among only the few objects that bear on its settings, budgets aside, so checks are quick."""
    index = target.index
    workload = target.workload
    manifests = [workload.manifest, workload.controller, *index.of_kind("LimitRange")]
    manifests += [pdb for pdb in index.of_kind("PodDisruptionBudget") if workload in index.covered_by(pdb)]
    if target.autoscaler:
        manifests.append(target.autoscaler.manifest)
    facts = index.facts._replace(quota={}, max_connections={})
    return _within(
        Index(list(dict.fromkeys(manifests)), index.version, facts, index.profile), workload.manifest, target
    )


def _within(index: Index, manifest: Manifest, target: Target) -> Target:
    workload = index.workloads[manifest]
    return replace(target, index=index, workload=workload, autoscaler=next(iter(index.autoscalers_of(workload)), None))


def objections(index: Index, only: Collection[str] | None = None) -> Objections:
    return {
        (found.rule.name, found.violation.path, found.severity): found.violation._replace(severity=found.severity)
        for found in check(ObjectSet(index), only=only).violations
        if found.severity is not Severity.NOTE
    }
