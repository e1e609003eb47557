"""Folds what follows from a workload's failing pods under the finding that says why they fail."""

from collections.abc import Sequence

from rngen.checks.engine import RuleViolation
from rngen.checks.live.status import condition
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.workloads import Workload

POD_CAUSES = (
    "command-not-found",
    "oom-killed",
    "crash-loop",
    "readiness-failing",
    "pods-refused",
    "pods-pending",
    "probe-restarts",
    "rollout-stuck",
)
"""Where a workload has several, its symptoms go under the first."""


def fold_symptoms(violations: Sequence[RuleViolation], index: Index) -> list[tuple[RuleViolation, list[RuleViolation]]]:
    """Return each violation that is no symptom of another, with its symptoms."""
    causes: dict[Manifest | None, int] = {}
    positions = [position for position, entry in enumerate(violations) if entry.rule.name in POD_CAUSES]
    for position in sorted(positions, key=lambda position: POD_CAUSES.index(violations[position].rule.name)):
        causes.setdefault(violations[position].violation.manifest, position)

    symptoms: dict[int, list[RuleViolation]] = {position: [] for position in range(len(violations))}
    for position, entry in enumerate(violations):
        suspects = [manifest for manifest in _may_follow_from(entry, index) if manifest in causes]
        if suspects and causes[suspects[0]] != position:
            symptoms[causes[suspects[0]]].append(entry)
            del symptoms[position]
    return [(violations[position], found) for position, found in symptoms.items()]


def _may_follow_from(entry: RuleViolation, index: Index) -> list[Manifest]:
    """Return the objects whose failing pods would explain a violation."""
    manifest = entry.violation.manifest
    if manifest is None:
        return []
    workloads: Sequence[Workload | None]
    match entry.rule.name:
        case "rollout-stuck":
            return [manifest]
        case "pods-not-measurable":
            autoscalers = [autoscaler for autoscaler in index.autoscalers if autoscaler.manifest is manifest]
            workloads = [index.target_of(autoscaler) for autoscaler in autoscalers]
        case "service-without-endpoints":
            workloads = index.selected_by(manifest.namespace, {"matchLabels": manifest.spec["selector"]})
        case "pdb-blocks-now" if condition(manifest, "DisruptionAllowed").reason != "SyncFailed":
            workloads = index.covered_by(manifest)
        case _:
            return []
    return [owner for workload in workloads if workload for owner in (workload.manifest, workload.controller)]
