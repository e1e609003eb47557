"""Other ways to scale a workload: an autoscaler in place of a fixed size, or a schedule for a rise that comes daily."""

from collections.abc import Sequence
from typing import NamedTuple

from rngen.data import Json, without
from rngen.diagnostics.finding import has_errors
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.workload_kinds import STATEFUL_SET
from rngen.load import render_profile
from rngen.object_set import ObjectSet
from rngen.render.origin import WorkloadOrigin
from rngen.simulate.engine.setup import Setup, set_up
from rngen.simulate.engine.target import Target, counterpart
from rngen.simulate.tuning.bounds import MIN_REPLICAS
from rngen.simulate.tuning.budgets import pods_at_peak
from rngen.simulate.tuning.daily_rises import FIRST_TARGET, Fields, daily_windows
from rngen.simulate.tuning.edits import Settings, edited, isolated, objections
from rngen.simulate.tuning.fragment import manifest_patch, profile_edits, profile_layer
from rngen.simulate.tuning.recommendation import ProposalKind
from rngen.simulate.tuning.scaling import TuningTask
from rngen.yamlio.edits import Edit

_REPLICAS = ("spec", "replicas")


class Variant(NamedTuple):
    """A workload with a first guess at another way to scale."""

    kind: ProposalKind
    target: Target
    edits: Sequence[Edit]
    """To the profile. Manifests have none."""

    def fragments(self, today: Target, settings: Settings) -> list[Json]:
        """Return the variant with these settings: a layer for the profile, or a new autoscaler and a patch."""
        manifest = today.workload.manifest
        if isinstance(manifest.origin, WorkloadOrigin):
            edits = [*self.edits, *(profile_edits(self.target, settings) or ())]
            return [profile_layer(manifest.origin.profile, edits)]
        autoscaler = edited(self.target, settings).autoscaler
        assert autoscaler
        return [autoscaler.manifest.data, manifest_patch(manifest, [Edit(_REPLICAS), *settings.workload])]


def variant_of(task: TuningTask) -> Variant | None:
    """Return the other way to scale that is worth a search, if there is one that the rules have nothing against."""
    target = task.today
    scenario = max(task.scenarios, key=lambda one: one.duration)
    if "autoscaling" in task.bounds.keep or scenario.kind == "queue":
        return None
    setup = set_up(target, scenario)
    if target.autoscaler:
        variant = _rendered("schedule", target, daily_windows(target, setup))
    else:
        variant = _autoscaled(target, setup, task.bounds.min_replicas)
    if not variant:
        return None
    known = {rule for rule, _, _ in objections(isolated(target).index)}
    if any(rule not in known for rule, _, _ in objections(isolated(variant.target).index)):
        return None
    return variant


def _rendered(kind: ProposalKind, target: Target, fields: Fields) -> Variant | None:
    """Return the workload as its profile renders it with more fields."""
    origin = target.workload.manifest.origin
    if not fields or not isinstance(origin, WorkloadOrigin):
        return None
    edits = [Edit(("workloads", origin.name, *path), value) for path, value in fields.items()]
    loaded = render_profile(origin.profile.with_overlay(profile_layer(origin.profile, edits)), target.index.version)
    if has_errors(loaded.findings):
        return None
    return Variant(kind, counterpart([loaded], target), edits)


def _autoscaled(target: Target, setup: Setup, fewest: int) -> Variant | None:
    """Return a fixed size with an autoscaler. One pod may be a singleton, and a StatefulSet's pods are not alike."""
    workload = target.workload
    manifest = workload.manifest
    replicas = target.replica_range[0]
    if replicas <= max(fewest, MIN_REPLICAS) or workload.kind is STATEFUL_SET or workload.controller is not manifest:
        return None
    counts = {"minReplicas": replicas - 1, "maxReplicas": max(replicas, 2 * pods_at_peak(setup))}
    if isinstance(manifest.origin, WorkloadOrigin):
        fields: Fields = {("autoscaling", key): value for key, value in (counts | {"cpu": FIRST_TARGET}).items()}
        return _rendered("autoscaler", target, {("replicas",): None} | fields)
    metric = {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": FIRST_TARGET}}
    autoscaler = manifest_patch(manifest, []) | {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler"}
    autoscaler["spec"] = {
        "scaleTargetRef": {"apiVersion": manifest.api_version, "kind": manifest.kind, "name": manifest.name},
        **counts,
        "metrics": [{"type": "Resource", "resource": metric}],
    }
    index = target.index
    manifests = [other for other in index.manifests if other is not manifest]
    manifests += [Manifest(data, manifest.origin) for data in (without(manifest.data, _REPLICAS), autoscaler)]
    return Variant("autoscaler", counterpart([ObjectSet(Index(manifests, index.version, index.facts))], target), [])
