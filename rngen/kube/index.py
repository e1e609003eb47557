"""A set of objects that belong together, with the look-ups that join them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from rngen.data import Json
from rngen.kube.autoscalers import AUTOSCALER_KINDS, Autoscaler
from rngen.kube.facts import NO_PROFILE_FACTS, ProfileFacts
from rngen.kube.kinds import qualified
from rngen.kube.manifest import Manifest, Origin
from rngen.kube.ownership import authored
from rngen.kube.selectors import LabelIndex, Selection
from rngen.kube.workload_kinds import DEPLOYMENT
from rngen.kube.workloads import POD_TEMPLATE_PATHS, LimitRangeDefaults, Workload

T = TypeVar("T")


class Index:
    """Objects whose values have the types that their schemas give them. Required fields may still be missing.

    An object without a namespace goes wherever it is applied, and `helm template` prints such objects beside others
    that name theirs. So where the set names one namespace, all its objects are in that one. Where it names several, a
    look-up that finds nothing in its own namespace goes on to those that it may turn out to be.
    """

    def __init__(
        self,
        manifests: Sequence[Manifest],
        version: int | None = None,
        facts: ProfileFacts = NO_PROFILE_FACTS,
        profile: Origin | None = None,
    ) -> None:
        self.manifests = manifests
        self.version = version
        """The Kubernetes minor version that the objects are meant for, where that is known."""
        self.facts = facts
        self.profile = profile
        """The profile that rendered the objects, or None for plain manifests."""
        named = {manifest.namespace for manifest in manifests} - {""}
        self._implied_namespace = named.pop() if len(named) == 1 else ""
        self._derived: dict[object, Any] = {}
        self._by_kind: defaultdict[str, list[Manifest]] = defaultdict(list)
        self._by_name: defaultdict[tuple[str, str], dict[str, Manifest]] = defaultdict(dict)
        for manifest in manifests:
            kind = qualified(manifest.kind, manifest.api_version)
            self._by_kind[kind].append(manifest)
            self._by_name[kind, manifest.name].setdefault(manifest.namespace or self._implied_namespace, manifest)

    def namespace_of(self, manifest: Manifest) -> str:
        return manifest.namespace or self._implied_namespace

    def of_kind(self, kind: str) -> Sequence[Manifest]:
        """Return the objects of a kind. Another project's kind is named with its group, as `qualified` gives it."""
        return self._by_kind.get(kind, ())

    def same_name(self, kind: str, name: str) -> dict[str, Manifest]:
        """Return the objects of this kind and name, by namespace."""
        return self._by_name.get((kind, name), {})

    def get(self, kind: str, namespace: str, name: str) -> Manifest | None:
        """Return the object that a reference from this namespace finds."""
        found = self.same_name(kind, name)
        if not found:
            return None
        namespace = namespace or self._implied_namespace
        if namespace:
            return found.get(namespace) or found.get("")
        return found.get("") or next(iter(found.values()))

    def derived(self, build: Callable[["Index"], T]) -> T:
        """Return `build(index)`, which is computed only once."""
        if build not in self._derived:
            self._derived[build] = build(self)
        result: T = self._derived[build]
        return result

    def derived_from(self, workloads: Selection[Workload], build: Callable[[Selection[Workload], "Index"], T]) -> T:
        """Return `build(workloads, index)`, which is computed once for all the objects that select those workloads."""
        key = (build, workloads)
        if key not in self._derived:
            self._derived[key] = build(workloads, self)
        result: T = self._derived[key]
        return result

    @cached_property
    def authored(self) -> list[Manifest]:
        """The objects that rules check: not a Deployment's ReplicaSets and Pods, nor the HPA that KEDA made."""
        return authored(self.manifests)

    def authored_of(self, *kinds: str) -> list[Manifest]:
        """Return the authored objects of these kinds."""
        found = [manifest for kind in kinds for manifest in self.of_kind(kind)]
        if self._copies:
            return [manifest for manifest in found if manifest not in self._copies]
        return found

    @cached_property
    def _copies(self) -> set[Manifest]:
        """The objects that a controller made from another one in the set."""
        if len(self.authored) < len(self.manifests):
            return set(self.manifests).difference(self.authored)
        return set()

    def is_first(self, manifest: Manifest) -> bool:
        """Return False for a second definition of one object, which the cluster would hold only once."""
        found = self._by_name.get((qualified(manifest.kind, manifest.api_version), manifest.name))
        if not manifest.name or not found:
            return True
        return found.get(manifest.namespace or self._implied_namespace) is manifest

    @cached_property
    def defaults(self) -> dict[str, LimitRangeDefaults]:
        """The default resources of each namespace that has a LimitRange."""
        limit_ranges = defaultdict(list)
        for manifest in self.of_kind("LimitRange"):
            limit_ranges[self.namespace_of(manifest)].append(manifest)
        return {namespace: LimitRangeDefaults.of(manifests) for namespace, manifests in limit_ranges.items()}

    @cached_property
    def workloads(self) -> dict[Manifest, Workload]:
        """The workloads, by the object that holds the pod template."""
        holders = set(self.authored_of(*POD_TEMPLATE_PATHS))
        workloads = {
            manifest: Workload(manifest, self.defaults.get(manifest.namespace or self._implied_namespace))
            for manifest in self.authored
            if manifest in holders
        }
        for rollout in self.authored_of("Rollout"):
            if "workloadRef" in rollout.spec:
                del workloads[rollout]
                referenced = self._workload_ref(rollout)
                if referenced in workloads:
                    workloads[referenced].controller = rollout
        return workloads

    def _workload_ref(self, rollout: Manifest) -> Manifest | None:
        """Return the object that a Rollout's `workloadRef` names."""
        reference = rollout.spec["workloadRef"]
        return self.get(reference.get("kind", DEPLOYMENT.name), rollout.namespace, reference.get("name", ""))

    @cached_property
    def autoscalers(self) -> list[Autoscaler]:
        return [Autoscaler(manifest) for manifest in self.authored_of(*AUTOSCALER_KINDS)]

    def scaled_by(self, autoscaler: Autoscaler) -> Manifest | None:
        """Return the object that an autoscaler names, of whatever kind."""
        kind = qualified(autoscaler.target_kind, autoscaler.target_api_version)
        return self.get(kind, autoscaler.manifest.namespace, autoscaler.target_name)

    def target_of(self, autoscaler: Autoscaler) -> Workload | None:
        """Return the workload whose pods an autoscaler scales."""
        return self._targets.get(autoscaler.manifest) or self._find_target(autoscaler)

    def autoscalers_of(self, workload: Workload) -> Sequence[Autoscaler]:
        return self._autoscalers_by_target.get(workload, ())

    def replica_range(self, workload: Workload) -> tuple[int, int]:
        """Return the fewest and the most pods. Both are 1 where there is no `replicas`, as in a DaemonSet."""
        autoscalers = self._autoscalers_by_target.get(workload)
        if autoscalers:
            return autoscalers[0].min_replicas, autoscalers[0].max_replicas
        replicas = workload.replicas
        if replicas is None:
            return (1, 1)
        return (replicas, replicas)

    def selected_by(self, namespace: str, selector: Json) -> Selection[Workload]:
        """Return the workloads whose pods a LabelSelector selects."""
        namespace = namespace or self._implied_namespace
        selected = self._pods_by_namespace[namespace].select(selector)
        if selected:
            return selected
        elsewhere = self._pods_by_namespace[""] if namespace else self.all_pods
        return elsewhere.select(selector)

    def covered_by(self, budget: Manifest) -> Selection[Workload]:
        """Return the workloads that a PDB covers: none without a selector, and its whole namespace with `{}`."""
        selector = budget.spec.get("selector")
        return Selection() if selector is None else self.selected_by(budget.namespace, selector)

    @cached_property
    def all_pods(self) -> LabelIndex[Workload]:
        """The workloads of every namespace, by the labels of their pods."""
        pods: LabelIndex[Workload] = LabelIndex()
        for workload in self.workloads.values():
            pods.add(workload.labels, workload)
        return pods

    def _find_target(self, autoscaler: Autoscaler) -> Workload | None:
        manifest = self.scaled_by(autoscaler)
        if manifest and manifest not in self.workloads and manifest in self._rollouts_with_workload_ref:
            manifest = self._workload_ref(manifest)
        if manifest:
            return self.workloads.get(manifest)
        return None

    @cached_property
    def _rollouts_with_workload_ref(self) -> set[Manifest]:
        return {rollout for rollout in self.of_kind("Rollout") if "workloadRef" in rollout.spec}

    @cached_property
    def _targets(self) -> dict[Manifest, Workload | None]:
        return {autoscaler.manifest: self._find_target(autoscaler) for autoscaler in self.autoscalers}

    @cached_property
    def _autoscalers_by_target(self) -> dict[Workload | None, list[Autoscaler]]:
        by_target: dict[Workload | None, list[Autoscaler]] = {}
        for autoscaler in self.autoscalers:
            by_target.setdefault(self._targets[autoscaler.manifest], []).append(autoscaler)
        return by_target

    @cached_property
    def _pods_by_namespace(self) -> defaultdict[str, LabelIndex[Workload]]:
        by_namespace: defaultdict[str, LabelIndex[Workload]] = defaultdict(LabelIndex)
        for manifest, workload in self.workloads.items():
            if self.is_first(manifest):
                by_namespace[manifest.namespace or self._implied_namespace].add(workload.labels, workload)
        return by_namespace
