"""The kinds that run pods, and all that differs between them."""

from typing import NamedTuple

from rngen.data import DataPath

_TEMPLATE = ("spec", "template")
_GENERATED = "[bcdfghjklmnpqrstvwxz2456789]"
"""The alphabet of a ReplicaSet's hash and of a pod's random suffix."""
_LONGEST_POD_PREFIX = 58
_LONGEST_INFIX = 10


class ReplicaSeries(NamedTuple):
    """The Prometheus series that count a workload's pods."""

    name_label: str
    desired: str
    available: str


class WorkloadKind(NamedTuple):
    name: str
    api_version: str
    pod_template_path: DataPath = _TEMPLATE
    is_scalable: bool = False
    """It has `replicas`, which an autoscaler can set."""
    has_immutable_selector: bool = False
    rolls_pods: bool = False
    """A change to its pod template replaces the running pods."""
    strategy_field: str | None = None
    series: ReplicaSeries | None = None
    pod_name_infix: str = ""
    """A pattern for what stands between its name and a pod's suffix, such as a ReplicaSet's hash."""
    numbers_pods: bool = False
    """Its pods' names end in an ordinal, not in a random suffix."""
    runs_to_completion: bool = False
    controls: str | None = None
    """The kind that it creates to own its pods, if it does not own them itself."""

    @property
    def section(self) -> str:
        """The key under which a profile holds the kind's own fields, such as `statefulSet`."""
        return self.name[0].lower() + self.name[1:]

    @property
    def template(self) -> str:
        return f"{self.name.lower()}.yaml.j2"

    @property
    def resource(self) -> str:
        """Its name for kubectl, such as `deployments.apps`."""
        group = self.api_version.rpartition("/")[0]
        return f"{self.name.lower()}s.{group}".removesuffix(".")

    def pod_name_pattern(self, name: str) -> str:
        """Return a regular expression for a workload's pods. That of `api` does not match those of `api-worker`."""
        prefix = f"{name}-"
        infix = f"{self.pod_name_infix}-" if self.pod_name_infix else ""
        if self.numbers_pods:
            rest = "[0-9]+"
        elif len(prefix) + _LONGEST_INFIX + 1 <= _LONGEST_POD_PREFIX:
            rest = f"{infix}{_GENERATED}{{5}}"
        else:  # the API server cuts the infix short, or the name itself
            prefix = prefix[:_LONGEST_POD_PREFIX]
            rest = f"({infix})?{_GENERATED}+" if infix else f"{_GENERATED}+"
        return prefix.replace(".", "[.]") + rest


DEPLOYMENT = WorkloadKind(
    "Deployment",
    "apps/v1",
    is_scalable=True,
    has_immutable_selector=True,
    rolls_pods=True,
    strategy_field="strategy",
    series=ReplicaSeries("deployment", "kube_deployment_spec_replicas", "kube_deployment_status_replicas_available"),
    pod_name_infix=f"{_GENERATED}+",
    controls="ReplicaSet",
)
STATEFUL_SET = WorkloadKind(
    "StatefulSet",
    "apps/v1",
    is_scalable=True,
    has_immutable_selector=True,
    rolls_pods=True,
    strategy_field="updateStrategy",
    series=ReplicaSeries("statefulset", "kube_statefulset_replicas", "kube_statefulset_status_replicas_available"),
    numbers_pods=True,
)
REPLICA_SET = WorkloadKind(
    "ReplicaSet",
    "apps/v1",
    is_scalable=True,
    has_immutable_selector=True,
    series=ReplicaSeries("replicaset", "kube_replicaset_spec_replicas", "kube_replicaset_status_ready_replicas"),
)
ROLLOUT = WorkloadKind(
    "Rollout",
    "argoproj.io/v1alpha1",
    is_scalable=True,
    has_immutable_selector=True,
    rolls_pods=True,
    strategy_field="strategy",
    series=ReplicaSeries("name", "rollout_info_replicas_desired", "rollout_info_replicas_available"),
    pod_name_infix=f"{_GENERATED}+",
    controls="ReplicaSet",
)
DAEMON_SET = WorkloadKind(
    "DaemonSet",
    "apps/v1",
    has_immutable_selector=True,
    rolls_pods=True,
    strategy_field="updateStrategy",
    series=ReplicaSeries(
        "daemonset", "kube_daemonset_status_desired_number_scheduled", "kube_daemonset_status_number_available"
    ),
)
JOB = WorkloadKind("Job", "batch/v1", runs_to_completion=True)
CRON_JOB = WorkloadKind(
    "CronJob",
    "batch/v1",
    ("spec", "jobTemplate", *_TEMPLATE),
    pod_name_infix="[0-9]+",
    runs_to_completion=True,
    controls="Job",
)
POD = WorkloadKind("Pod", "v1", ())

WORKLOAD_KINDS = {
    kind.name: kind for kind in (DEPLOYMENT, STATEFUL_SET, REPLICA_SET, ROLLOUT, DAEMON_SET, JOB, CRON_JOB, POD)
}
BATCH_KINDS = tuple(name for name, kind in WORKLOAD_KINDS.items() if kind.runs_to_completion)
