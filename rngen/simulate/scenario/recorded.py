"""What `rngen record` measured beside the load, as pydantic models."""

from typing import Annotated

from pydantic import Field, PlainValidator

from rngen.profile.schema.values import number
from rngen.simulate.scenario import values
from rngen.simulate.scenario.fields import Amount, Duration, Period, SampleText, ScenarioModel, Text

Count = Annotated[int, PlainValidator(values.count)]
Bytes = Annotated[int, PlainValidator(values.byte_count)]
UNKNOWN = "unknown"


def _count_or_unknown(value: object) -> int | None:
    return None if value == UNKNOWN else values.count(value)


class ContainerUsage(ScenarioModel):
    """What one container used in a single pod. None means that Prometheus did not have the series."""

    mean_cpu: Amount | None = None
    """In millicores."""
    peak_cpu: Amount | None = None
    """The highest sample of any pod, in millicores."""
    peak_memory: Bytes | None = None
    """The largest working set of any pod, also while it started."""
    oom_kills: Annotated[int | None, PlainValidator(_count_or_unknown)] = 0
    throttled_share: Annotated[float, PlainValidator(number)] | None = None
    """The share of CFS periods in which it met its CPU limit, from 0 to 1."""


class PodStarts(ScenarioModel):
    """How long the pods that were created during the recording took to get Ready."""

    count: Count
    median_seconds: Duration
    longest_seconds: Duration


class Recorded(ScenarioModel):
    kind: Text
    container: Text
    """The container whose CPU is the load."""
    step: Period
    window: Period
    """Each sample of CPU is a mean over this many seconds, so shorter peaks are hidden."""
    containers: dict[str, ContainerUsage] = Field(default={})
    """Init containers and injected sidecars too."""
    starts: PodStarts | None = None
    inferred_metrics: list[Text] = Field(default=[])
    """The metrics that Prometheus did not have. Their values are the replicas times the target."""
    replicas: SampleText
    """The replicas that the workload was set to, one for each sample of the load."""
