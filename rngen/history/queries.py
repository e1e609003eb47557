"""The queries for one batch, on the standard series of cAdvisor, kube-state-metrics and KEDA."""

from collections.abc import Sequence
from math import ceil

from rngen.history.ranges import Period, RangeReader, Table
from rngen.history.selectors import WORKLOAD, Selectors, one_of
from rngen.history.subjects import Batch
from rngen.history.survey import CPU_SECONDS
from rngen.render.resources.series import matcher

_WORKING_SET = "container_memory_working_set_bytes"
_GAUGE_SECONDS = 150
"""How old the last sample of a gauge may be, at least. Its exporter may be scraped less often than the kubelet."""
_CONTAINER_STATUSES = ("kube_pod_container_status", "kube_pod_init_container_status")
"""The second has the native sidecars too."""
_READY_BEFORE_SECONDS = 600


def rate_window(step: int, scrape_interval: int) -> int:
    """Return the shortest window that leaves no time out between steps, and holds two samples despite jitter."""
    return max(step + scrape_interval, ceil(2.5 * scrape_interval))


class Queries:
    """Each method reads one table. A table's first label is the pod prefix, unless it says otherwise."""

    def __init__(
        self, reader: RangeReader, batch: Batch, matchers: Sequence[str], period: Period, scrape_interval: int
    ) -> None:
        self.batch = batch
        self.period = period
        self.window = rate_window(period.step, scrape_interval)
        self.has_matchers = bool(matchers)
        self._reader = reader
        self._select = Selectors(batch, matchers)
        self._scrape_interval = scrape_interval
        self._gauge_seconds = max(self.window, _GAUGE_SECONDS)
        self._summary_seconds = period.summaries.step
        self._working = one_of("container", (subject.container for subject in batch.subjects))
        self._ready = self._select.pods("kube_pod_status_ready", matcher("condition", "true"))

    def cpu(self) -> Table:
        """Read the cores of all pods, by working container."""
        return self._over_time("sum", self._cpu_rates(self._working), "container")

    def running_pods(self) -> Table:
        """Read how many pods report CPU, by working container."""
        return self._over_time("count", self._cpu_rates(self._working), "container")

    def cpu_of_starting_pods(self) -> Table:
        """Read the cores of each starting pod, by working container and pod."""
        rates = f"{self._cpu_rates(self._working)} and on (pod) {self._starting()}"
        return self._over_time("max", rates, "container", "pod")

    def cpu_before_ready(self) -> Table:
        """Read the cores between the last two scrapes of each pod that was never Ready, by container and pod."""
        rates = f"irate({self._select.containers(CPU_SECONDS, self._working)}[{self.window}s])"
        never_ready = f"max_over_time({self._ready}[{_READY_BEFORE_SECONDS}s]) == 0"
        unready_rates = f"{self._select.each(rates, self._gauge_seconds)} and on (pod) {never_ready}"
        return self._over_time("max", unready_rates, "container", "pod")

    def readiness_of_starting_pods(self) -> Table:
        """Read the share of the window in which each starting pod was Ready, by pod alone."""
        shares = f"avg_over_time({self._ready}[{self.window}s]) and {self._starting()}"
        return self._reader.read(f"max by (pod) ({shares})", self.period, "pod")

    def memory(self) -> Table:
        """Read the bytes of all pods, by container. Unlike a rate, an ended pod's last value would count in full."""
        seconds = ceil(1.5 * self._scrape_interval)
        latest = f"last_over_time({self._select.containers(_WORKING_SET)}[{seconds}s])"
        return self._over_time("sum", self._select.each(latest, self._gauge_seconds), "container")

    def objects(self, metric: str, label: str, names: Sequence[str], *labels: str) -> Table:
        """Read a gauge about the objects with these names, by name and then by the other labels."""
        latest = self._select.latest(metric, self._gauge_seconds, one_of(label, names))
        return self._reader.read(f"max by ({', '.join((label, *labels))}) ({latest})", self.period, label, *labels)

    def as_written(self, query: str) -> Table:
        """Read a trigger's own query, which has no labels."""
        return self._reader.read(f"max({query}\n)", self.period)

    def peak_memory(self) -> Table:
        return self._summary("max", self._in_summary("max_over_time", self._select.containers(_WORKING_SET)))

    def peak_cpu(self) -> Table:
        rates = self._cpu_rates()
        if self.batch.kind.series:
            rates += f" unless on (pod) {self._starting()}"
        highest = f"max by ({WORKLOAD}, container) ({rates})"
        query = f"max_over_time(({highest})[{self._summary_seconds}s:{self.period.step}s])"
        return self._reader.read(query, self.period.summaries, WORKLOAD, "container")

    def growth(self, counter: str) -> Table:
        """Read how much one of cAdvisor's counters grew in all pods, by container."""
        return self._summary("sum", self._in_summary("increase", self._select.containers(counter)))

    def oom_kills(self) -> Table:
        """Read the restarts of each container that was last killed for its memory, by container and pod."""
        events = self._in_summary("increase", self._select.containers("container_oom_events_total"))
        return self._summary(
            "max", " or ".join([*map(self._oom_restarts, _CONTAINER_STATUSES), f"{events} > 0"]), "pod"
        )

    def watched_containers(self) -> Table:
        """Read which containers have a status. cAdvisor alone misses the OOM kill that ends a container."""
        restarts = (self._select.pods(f"{status}_restarts_total") for status in _CONTAINER_STATUSES)
        return self._summary("max", " or ".join(self._in_summary("max_over_time", series) for series in restarts))

    def start_seconds(self) -> Table:
        """Read the time from creation to Ready of the pods that were created in the period, by pod and UID."""
        ready = self._in_summary("min_over_time", self._select.pods("kube_pod_status_ready_time"))
        created = self._in_summary("max_over_time", self._select.pods("kube_pod_created"))
        seconds = f"min by (pod, uid) ({ready}) - max by (pod, uid) ({created} >= {self.period.start}) >= 0"
        query = self._select.each(seconds, self._summary_seconds, "pod, uid")
        return self._reader.read(query, self.period.summaries, WORKLOAD, "pod", "uid")

    def _oom_restarts(self, status: str) -> str:
        reason = matcher("reason", "OOMKilled")
        last, current = (
            self._in_summary("max_over_time", self._select.pods(f"{status}_{name}_reason", reason))
            for name in ("last_terminated", "terminated")
        )
        killed = f"({last} == 1 or {current} == 1)"
        restarts = self._select.pods(f"{status}_restarts_total")
        before = f"last_over_time({restarts}[{self._gauge_seconds}s] offset {self._summary_seconds}s)"
        first = self._in_summary("min_over_time", restarts)
        grown = f"{self._in_summary('max_over_time', restarts)} - ({before} or {first})"
        return f"({grown}) and on (pod, container) {killed} or 0 * {killed}"

    def _cpu_rates(self, *matchers: str) -> str:
        rates = f"rate({self._select.containers(CPU_SECONDS, *matchers)}[{self.window}s])"
        return self._select.each(rates, self._gauge_seconds)

    def _starting(self) -> str:
        """Select the pods that were not yet Ready during the window. One that overload made unready still works."""
        seconds = self.window + self._scrape_interval
        was_ready = f"max_over_time({self._ready}[{_READY_BEFORE_SECONDS}s] offset {seconds}s) == 1"
        return f"(min_over_time({self._ready}[{seconds}s]) == 0 unless {was_ready})"

    def _over_time(self, aggregation: str, expression: str, *labels: str) -> Table:
        query = f"{aggregation} by ({', '.join((WORKLOAD, *labels))}) ({expression})"
        return self._reader.read(query, self.period, WORKLOAD, *labels)

    def _in_summary(self, function: str, selector: str) -> str:
        return f"{function}({selector}[{self._summary_seconds}s])"

    def _summary(self, aggregation: str, expression: str, *more_labels: str) -> Table:
        labels = (WORKLOAD, "container", *more_labels)
        query = f"{aggregation} by ({', '.join(labels)}) ({self._select.each(expression, self._summary_seconds)})"
        return self._reader.read(query, self.period.summaries, *labels)
