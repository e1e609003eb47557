"""A set of objects that belong together, with the look-ups that join them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from rngen.diagnostics.paths import Json
from rngen.kube.autoscalers import AUTOSCALER_KINDS, Autoscaler
from rngen.kube.facts import NO_PROFILE_FACTS, ProfileFacts
from rngen.kube.manifest import Manifest, Origin
from rngen.kube.ownership import Key, authored
from rngen.kube.selectors import LabelIndex
from rngen.kube.workloads import POD_TEMPLATE_PATHS, Workload


class Index:
    """Objects whose values have the types that their schemas give them. Required fields may still be missing."""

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
        self._by_kind: defaultdict[str, list[Manifest]] = defaultdict(list)
        self._by_key: dict[Key, Manifest] = {}
        for manifest in manifests:
            self._by_kind[manifest.kind].append(manifest)
            self._by_key.setdefault((manifest.kind, manifest.namespace, manifest.name), manifest)

    def of_kind(self, kind: str) -> Sequence[Manifest]:
        return self._by_kind.get(kind, ())

    def get(self, kind: str, namespace: str, name: str) -> Manifest | None:
        return self._by_key.get((kind, namespace, name))

    @cached_property
    def authored(self) -> list[Manifest]:
        """The objects that rules judge: not a Deployment's ReplicaSets and Pods, nor the HPA that KEDA made."""
        return authored(self.manifests)

    @cached_property
    def workloads(self) -> dict[Manifest, Workload]:
        return {manifest: Workload(manifest) for manifest in self.authored if manifest.kind in POD_TEMPLATE_PATHS}

    @cached_property
    def autoscalers(self) -> list[Autoscaler]:
        return [Autoscaler(manifest) for manifest in self.authored if manifest.kind in AUTOSCALER_KINDS]

    def target_of(self, autoscaler: Autoscaler) -> Workload | None:
        manifest = self.get(autoscaler.target_kind, autoscaler.manifest.namespace, autoscaler.target_name)
        return self.workloads.get(manifest) if manifest else None

    def autoscalers_of(self, workload: Workload) -> Sequence[Autoscaler]:
        return self._autoscalers_by_target.get(workload, ())

    def selected_by(self, namespace: str, selector: Json) -> list[Workload]:
        """The workloads whose pods a LabelSelector selects."""
        return self._pods_by_namespace[namespace].select(selector)

    @cached_property
    def _autoscalers_by_target(self) -> dict[Workload | None, list[Autoscaler]]:
        by_target = defaultdict(list)
        for autoscaler in self.autoscalers:
            by_target[self.target_of(autoscaler)].append(autoscaler)
        return by_target

    @cached_property
    def _pods_by_namespace(self) -> defaultdict[str, LabelIndex[Workload]]:
        by_namespace: defaultdict[str, LabelIndex[Workload]] = defaultdict(LabelIndex)
        for manifest, workload in self.workloads.items():
            by_namespace[manifest.namespace].add(workload.labels, workload)
        return by_namespace
