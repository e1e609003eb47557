"""A real Prometheus on loopback, backfilled with the series of a cluster that never ran.

    history = History(seconds=86400)
    history.workload("web", cpu=lambda t: 1.5, replicas=4)
    with prometheus(history, tmp_path) as url:
        rngen("record", "pro.yaml", "--prometheus", url, "--last", "1d", "--until", history.until, "-o", "history")

Names and labels are those of a kubelet and kube-state-metrics, as kube-prometheus scrapes them.
"""

import hashlib
import itertools
import json
import subprocess
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

import urllib3

from rngen.kube.workload_kinds import WORKLOAD_KINDS
from tests.control_plane import HOST, ControlPlane, reserve_port
from tests.support import program

MONDAY = 1796601600
"""2026-12-07 at midnight, in UTC."""
MEBIBYTE = 2**20
_OWNERS = {"Deployment": "ReplicaSet", "Rollout": "ReplicaSet", "CronJob": "Job"}
_KUBELET = {"job": "kubelet", "metrics_path": "/metrics/cadvisor", "instance": "10.0.0.1:10250", "node": "node-1"}
_STATE_METRICS = {"job": "kube-state-metrics", "instance": "10.1.0.7:8080"}
_LEAD_IN_SECONDS = 1800


def _generated(seed, length, alphabet="bcdfghjklmnpqrstvwxz2456789"):
    return "".join(alphabet[byte % len(alphabet)] for byte in hashlib.sha256(str(seed).encode()).digest()[:length])


def _at(value, t):
    return value(t) if callable(value) else value


@dataclass
class _Pod:
    name: str
    uid: str
    created: int
    ready_at: int
    revision: int
    cpu_seconds: dict = field(default_factory=lambda: defaultdict(float))


class History:
    """Samples for `seconds` up to `end`. Functions of time get `t`, the seconds since `start`."""

    def __init__(self, seconds, interval=60, end=MONDAY):
        self.start, self.end, self.interval = end - seconds, end, interval
        self.until = datetime.fromtimestamp(end, UTC).isoformat()
        self.times = range(-_LEAD_IN_SECONDS, seconds + 1, interval)
        self._series = defaultdict(list)

    def add(self, metric, labels, t, value):
        self._series[metric, tuple(labels.items())].append((t, value))

    def gauge(self, metric, labels, value):
        """Add a series for the whole time. It has no sample where `value` gives None."""
        for t in self.times:
            if _at(value, t) is not None:
                self.add(metric, labels, t, _at(value, t))

    def workload(self, name, **settings):
        """Add the series of a workload. `FakeWorkload` lists the settings."""
        workload = FakeWorkload(self, name, **settings)
        for t in self.times:
            workload.advance(t)

    def write(self, path):
        """Write the samples in the OpenMetrics format."""
        with path.open("w") as stream:
            for (metric, labels), samples in sorted(self._series.items()):
                series = metric + "{" + ",".join(f"{key}={json.dumps(value)}" for key, value in labels) + "}"
                stream.writelines(f"{series} {value} {self.start + t}\n" for t, value in samples)
            stream.write("# EOF\n")


@dataclass
class FakeWorkload:
    """Pods that come and go. `cpu`, `replicas`, `memory` and `is_scraped` may be functions of time."""

    history: History
    name: str
    namespace: str = "shop"
    kind: str = "Deployment"
    container: str = ""
    """Default: the workload's name."""
    cpu: object = 1
    """The cores that the Ready pods share."""
    replicas: object = 2
    memory: object = 200 * MEBIBYTE
    """The working set of the main container in each pod."""
    sidecars: dict = field(default_factory=dict)
    """The cores of each other container in each pod."""
    startup_seconds: int = 0
    startup_cpu: float = 0
    rollouts: tuple = ()
    """The times at which all pods are replaced. The old ones go once the new ones are Ready."""
    oom_kills: tuple = ()
    """The times at which the first pod's main container is killed."""
    throttled_share: float | None = None
    is_scraped: object = True
    scrapers: tuple = ({},)
    """The extra labels of each job or Prometheus replica that stores a copy of every series."""
    has_state_metrics: bool = True
    has_pod_totals: bool = True

    def __post_init__(self):
        self.container = self.container or self.name
        self._pods = []
        self._numbers = itertools.count()

    def advance(self, t):
        """Let the pods work until `t`, then resize the workload and scrape it."""
        self._work(t)
        self._resize(t)
        if not _at(self.is_scraped, t):
            return
        for scraper in self.scrapers:
            for pod in self._pods:
                self._scrape_kubelet(pod, t, {**_KUBELET, **scraper})
            if self.has_state_metrics:
                self._scrape_state_metrics(t, {**_STATE_METRICS, **scraper})

    def _work(self, t):
        interval = self.history.interval
        since = t - interval
        serving = [pod for pod in self._pods if pod.ready_at <= since]
        for pod in self._pods:
            cores = _at(self.cpu, since) / len(serving) if pod.ready_at <= since else self.startup_cpu
            for container, used in {self.container: cores, **self.sidecars}.items():
                pod.cpu_seconds[container] += used * interval

    def _resize(self, t):
        revision = sum(rollout <= t for rollout in self.rollouts)
        wanted = _at(self.replicas, t)
        current = [pod for pod in self._pods if pod.revision == revision][:wanted]
        while len(current) < wanted:
            current.append(self._new_pod(t, revision, len(current)))
        is_rolling = self.kind != "StatefulSet" and any(pod.ready_at > t for pod in current)
        old = [pod for pod in self._pods if pod.revision != revision and is_rolling]
        self._pods = current + old

    def _new_pod(self, t, revision, ordinal):
        seed = (self.name, next(self._numbers))
        suffix = _generated(seed, 5)
        template_hash = _generated((self.name, revision), 10, "456789bcdf")
        middle = {"ReplicaSet": f"{template_hash}-"}.get(_OWNERS.get(self.kind), "")
        if self.kind == "CronJob":
            middle = f"{(self.history.start + t) // 60}-"
        name = f"{self.name}-{ordinal}" if self.kind == "StatefulSet" else f"{self.name}-{middle}"[:58] + suffix
        ready_at = t if t == self.history.times[0] else t + self.startup_seconds
        return _Pod(name, _generated(seed, 12), t, ready_at, revision)

    def _scrape_kubelet(self, pod, t, target):
        add = self.history.add
        cgroup = f"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{pod.uid}.slice"
        of_pod = {**target, "namespace": self.namespace, "pod": pod.name, "id": cgroup}
        memory = {self.container: _at(self.memory, t)} | dict.fromkeys(self.sidecars, 30 * MEBIBYTE)
        for container, used in memory.items():
            own = {"container": container, "id": f"{cgroup}/{container}.scope", "image": f"{container}:1"}
            labels = of_pod | own
            add("container_cpu_usage_seconds_total", {**labels, "cpu": "total"}, t, pod.cpu_seconds[container])
            add("container_memory_working_set_bytes", labels, t, used)
            if self.throttled_share is not None and container == self.container:
                periods = 10 * (t - pod.created)
                add("container_cpu_cfs_periods_total", labels, t, periods)
                add("container_cpu_cfs_throttled_periods_total", labels, t, periods * self.throttled_share)
        if self.has_pod_totals:
            add("container_cpu_usage_seconds_total", {**of_pod, "cpu": "total"}, t, sum(pod.cpu_seconds.values()))
            add("container_memory_working_set_bytes", of_pod, t, sum(memory.values()))
            add("container_memory_working_set_bytes", {**of_pod, "container": "POD"}, t, MEBIBYTE)

    def _scrape_state_metrics(self, t, target):
        add = self.history.add
        target = {**target, "namespace": self.namespace}
        series = WORKLOAD_KINDS[self.kind].series
        if series:
            labels = {**target, series.name_label: self.name}
            add(series.desired, labels, t, _at(self.replicas, t))
            add(series.available, labels, t, sum(pod.ready_at <= t for pod in self._pods))
        for pod in self._pods:
            labels = {**target, "pod": pod.name, "uid": pod.uid}
            add("kube_pod_owner", {**labels, "owner_kind": _OWNERS.get(self.kind, self.kind)}, t, 1)
            add("kube_pod_status_ready", {**labels, "condition": "true"}, t, int(pod.ready_at <= t))
            if pod.ready_at > pod.created:
                add("kube_pod_created", labels, t, self.history.start + pod.created)
                if pod.ready_at <= t:
                    add("kube_pod_status_ready_time", labels, t, self.history.start + pod.ready_at)
            kills = sum(pod.created < kill <= t for kill in self.oom_kills) if pod is self._pods[0] else 0
            # Each sidecar is a native one, and is killed whenever the main container is.
            for container in (self.container, *self.sidecars):
                status = (
                    "kube_pod_container_status" if container == self.container else "kube_pod_init_container_status"
                )
                add(f"{status}_restarts_total", {**labels, "container": container}, t, kills)
                if kills:
                    ending = {**labels, "container": container, "reason": "OOMKilled"}
                    add(f"{status}_last_terminated_reason", ending, t, 1)


@contextmanager
def prometheus(history, directory, flags=""):
    """Backfill a history, serve it on loopback, and yield the URL. `flags` go to Prometheus."""
    directory = directory / "prometheus"
    directory.mkdir()
    history.write(directory / "history.om")
    # promtool reads the whole input again for each block, so one long block is much quicker than the usual 2 hours.
    backfill = "tsdb create-blocks-from openmetrics --quiet --max-block-duration=2000h history.om data"
    subprocess.run([program("promtool"), *backfill.split()], cwd=directory, check=True, capture_output=True)
    (directory / "history.om").unlink()
    (directory / "prometheus.yml").write_text("{}")
    port = reserve_port()
    url = f"http://{HOST}:{port}"
    own_flags = f"--web.listen-address={HOST}:{port} --storage.tsdb.path=data --storage.tsdb.retention.time=100y"
    supervisor = ControlPlane(directory, port)
    with supervisor.daemon("prometheus", f"--config.file=prometheus.yml {own_flags} {flags}"):
        supervisor.wait("Prometheus", lambda: _is_ready(url))
        yield url


def _is_ready(url):
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", f"{url}/-/ready", retries=False, timeout=5).status == 200
    return False
