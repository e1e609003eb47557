"""What each container used at its peak and on average, and how long pods took to start."""

from collections import Counter, defaultdict
from math import ceil
from statistics import median

from rngen.history.queries import Queries
from rngen.history.ranges import Table, Values
from rngen.history.subjects import Subject
from rngen.history.survey import CPU_SECONDS
from rngen.simulate.scenario.recorded import ContainerUsage, PodStarts


class UsageReader:
    """Reads the figures of a batch's workloads that are one number for the whole period."""

    def __init__(self, queries: Queries) -> None:
        self._step = queries.period.step
        self._cpu_seconds = queries.growth(CPU_SECONDS)
        self._peak_cpu = queries.peak_cpu()
        self._peak_memory = queries.peak_memory()
        self._periods = queries.growth("container_cpu_cfs_periods_total")
        self._throttled_periods = queries.growth("container_cpu_cfs_throttled_periods_total")
        self._oom_kills = Counter(dict.fromkeys(queries.watched_containers(), 0))
        for (prefix, container, _), restarts in queries.oom_kills().items():
            # A kill is known even where its restart was not seen.
            self._oom_kills[prefix, container] += max(round(sum(restarts.values())), 1)
        self._start_seconds = defaultdict(list)
        for (prefix, _, _), seconds in queries.start_seconds().items():
            self._start_seconds[prefix].append(min(seconds.values()))  # a later one is a pod that recovered

    def containers_of(self, subject: Subject, pod_steps: float) -> dict[str, ContainerUsage]:
        killed = (key for key, kills in self._oom_kills.items() if kills)
        keys = {*self._cpu_seconds, *self._peak_memory, *killed}
        return {key[1]: self._usage(key, pod_steps) for key in sorted(keys) if key[0] == subject.pod_prefix}

    def starts_of(self, subject: Subject) -> PodStarts | None:
        seconds = self._start_seconds[subject.pod_prefix]
        if not seconds:
            return None
        return PodStarts.model_construct(
            count=len(seconds), median_seconds=ceil(median(seconds)), longest_seconds=ceil(max(seconds))
        )

    def _usage(self, key: tuple[str, ...], pod_steps: float) -> ContainerUsage:
        mean_cpu = None
        if key in self._cpu_seconds and pod_steps:
            mean_cpu = 1000 * _total(self._cpu_seconds, key) / (pod_steps * self._step)
        throttled_share = None
        if _total(self._periods, key):
            throttled_share = min(_total(self._throttled_periods, key) / _total(self._periods, key), 1)
        return ContainerUsage.model_construct(
            mean_cpu=mean_cpu,
            peak_cpu=_peak(self._peak_cpu.get(key), 1000),
            peak_memory=_peak(self._peak_memory.get(key), 1),
            oom_kills=self._oom_kills.get(key),
            throttled_share=throttled_share,
        )


def _total(table: Table, key: tuple[str, ...]) -> float:
    return sum(table.get(key, {}).values())


def _peak(values: Values | None, factor: int) -> int | None:
    return round(factor * max(values.values())) if values else None
