"""The subjects of the live rules: a snapshot's objects, joined to their pods, events and endpoints."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from rngen.checks.live.containers import LiveContainer, container_statuses
from rngen.checks.live.snapshot import ClusterSnapshot
from rngen.checks.live.status import ClusterEvent, condition, entries, text, timestamp
from rngen.data import Json, dig
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.kinds import qualified
from rngen.kube.manifest import Manifest
from rngen.kube.selectors import LabelIndex
from rngen.kube.workload_kinds import CRON_JOB, JOB
from rngen.kube.workloads import Workload

_EVIDENCE = ("Event", "EndpointSlice", "APIService")


class Cluster:
    """A snapshot, indexed for the live rules."""

    def __init__(self, snapshot: ClusterSnapshot) -> None:
        self.snapshot = snapshot
        objects = [manifest for manifest in snapshot.manifests if manifest.kind not in _EVIDENCE]
        self.index = Index(objects, snapshot.version)
        self.api_services: defaultdict[str, list[Manifest]] = defaultdict(list)
        """By API group."""
        self.endpoint_slices: defaultdict[tuple[str, str], list[Manifest]] = defaultdict(list)
        """By namespace and Service."""
        self._events: defaultdict[tuple[str, str, str], list[ClusterEvent]] = defaultdict(list)
        self._pods: defaultdict[str, LabelIndex[Workload]] = defaultdict(LabelIndex)
        self.runs: defaultdict[tuple[str, str], list[Manifest]] = defaultdict(list)
        """The Jobs of each CronJob, by its namespace and name."""
        for manifest in snapshot.manifests:
            self._add(manifest)

    def _add(self, manifest: Manifest) -> None:
        match qualified(manifest.kind, manifest.api_version):
            case "Pod":
                pod = Workload(manifest)
                self._pods[manifest.namespace].add(pod.labels, pod)
            case "Job":
                for owner in entries(manifest.data, "metadata", "ownerReferences"):
                    if owner.get("kind") == CRON_JOB.name:
                        self.runs[manifest.namespace, text(owner, "name")].append(manifest)
            case "Event":
                event = ClusterEvent.of(manifest.data)
                self._events[text(event.subject, "kind"), manifest.namespace, text(event.subject, "name")].append(event)
            case "EndpointSlice":
                service = text(manifest.data, "metadata", "labels", "kubernetes.io/service-name")
                self.endpoint_slices[manifest.namespace, service].append(manifest)
            case "APIService":
                self.api_services[text(manifest.data, "spec", "group")].append(manifest)

    def knows(self, kind: str) -> bool:
        """Return whether the kind was listed, so that an object which is missing does not exist."""
        return kind in self.snapshot.kinds

    @property
    def knows_every_api(self) -> bool:
        """Return whether all APIServices were listed. A dump may hold only some, without the built-in groups."""
        return "apps" in self.api_services

    def age(self, timestamp: float) -> float | None:
        """Return the seconds since a time, or None if that time or the snapshot's is unknown."""
        return self.snapshot.now - timestamp if self.snapshot.now and timestamp else None

    def events_of(self, kind: str, namespace: str, name: str) -> Sequence[ClusterEvent]:
        """Return the events of every object that has had this name."""
        return self._events.get((kind, namespace, name), ())

    def events(self, manifest: Manifest) -> list[ClusterEvent]:
        """Return an object's events, newest first, without those of an earlier object of the same name."""
        found = self.events_of(manifest.kind, manifest.namespace, manifest.name)
        uid = text(manifest.data, "metadata", "uid")
        own = (event for event in found if text(event.subject, "uid") in ("", uid))
        return sorted(own, key=lambda event: -event.last_seen)

    def pods(self, namespace: str, selector: Json | None) -> Sequence[Workload]:
        return self._pods[namespace].select(selector) if selector else []

    def pods_of_job(self, job: Manifest) -> Sequence[Workload]:
        return self.pods(job.namespace, job.spec.get("selector"))

    def containers(self, pod: Workload) -> list[LiveContainer]:
        """Return the containers of a pod that the kubelet has reported on."""
        events = self.events(pod.manifest)
        return [LiveContainer(pod, status, events, self.snapshot.now) for status in container_statuses(pod)]

    def subjects(self) -> list[object]:
        """Return everything that live rules are called with."""
        autoscalers = [LiveAutoscaler(self, autoscaler) for autoscaler in self.index.autoscalers]
        return [self, *autoscalers, *(LiveWorkload(self, workload) for workload in self.index.workloads.values())]


class LiveWorkload:
    """A workload with its pods."""

    def __init__(self, cluster: Cluster, workload: Workload) -> None:
        self.cluster = cluster
        self.workload = workload
        self.manifest = workload.controller

    @cached_property
    def jobs(self) -> list[Manifest]:
        """The Job that it is, or a CronJob's Jobs, newest first."""
        if self.workload.kind is not CRON_JOB:
            return [self.manifest] if self.workload.kind is JOB else []
        runs = self.cluster.runs.get((self.manifest.namespace, self.manifest.name), [])
        return sorted(runs, key=lambda job: -timestamp(job.data, "metadata", "creationTimestamp"))

    @cached_property
    def pods(self) -> list[Workload]:
        selected: Sequence[Workload] = [self.workload]
        if self.workload.kind.runs_to_completion:
            selected = [pod for job in self.jobs for pod in self.cluster.pods_of_job(job)]
        elif self.manifest.kind != "Pod":
            selected = self.cluster.pods(self.manifest.namespace, self.workload.selector)
        return [pod for pod in selected if is_alive(pod)]

    @cached_property
    def containers(self) -> list[LiveContainer]:
        return [container for pod in self.pods for container in self.cluster.containers(pod)]


class LiveAutoscaler:
    """An autoscaler with its HPA, target and pods."""

    def __init__(self, cluster: Cluster, autoscaler: Autoscaler) -> None:
        index = cluster.index
        self.cluster = cluster
        self.autoscaler = autoscaler
        self.manifest = manifest = autoscaler.manifest
        hpa_name = text(manifest.data, "status", "hpaName") or autoscaler.hpa_name
        self.hpa = index.get("HorizontalPodAutoscaler", manifest.namespace, hpa_name)
        """The autoscaler itself, or the one that KEDA made for it."""
        owners = entries(manifest.data, "metadata", "ownerReferences")
        self.is_keda = autoscaler.is_keda or any(owner.get("kind") == "ScaledObject" for owner in owners)
        self.target = index.scaled_by(autoscaler)
        self.workload = index.target_of(autoscaler)
        self.pods = cluster.pods(manifest.namespace, self.workload.selector) if self.workload else []
        """All that the target's selector matches, which are those that the HPA looks at."""
        self.active = condition(self.hpa, "ScalingActive")

    @property
    def is_at_zero(self) -> bool:
        if self.target:
            return bool(dig(self.target.data, "spec", "replicas") == 0)
        return self.active.reason == "ScalingDisabled"


def phase(pod: Workload) -> str:
    return text(pod.manifest.data, "status", "phase")


def has_ended(job: Manifest) -> bool:
    return condition(job, "Complete").is_true or condition(job, "Failed").is_true


def is_alive(pod: Workload) -> bool:
    return "deletionTimestamp" not in pod.metadata and phase(pod) not in ("Succeeded", "Failed")


def is_ready(pod: Workload) -> bool:
    return is_alive(pod) and condition(pod.manifest, "Ready").is_true
