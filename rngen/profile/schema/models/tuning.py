"""The bounds within which `rngen tune` chooses a workload's settings."""

from typing import Literal

from typing_extensions import TypedDict

from rngen.profile.schema.models.types import Count, Percent, Quantity, Seconds


class Tuning(TypedDict, total=False):
    """A bound that is left out has a safe default, or today's value where that is bolder."""

    minReplicas: Count
    """The lowest minimum. Default: 2, or today's for a StatefulSet."""
    maxCpuTarget: Percent
    """The highest CPU target. Default: 70."""
    minDownWindow: Seconds
    """The shortest scale-down window. Default: 5m."""
    minCpuRequest: Quantity
    """The smallest CPU request. Default: 50m, or more where a start or the busiest pod needs it."""
    maxCpuRequest: Quantity
    """The largest CPU request. Default: the most that a pod was recorded to use."""
    minMemoryRequest: Quantity
    """The smallest memory request of the main container. Default: 64Mi."""
    keep: list[Literal["cpu", "memory", "autoscaling"]]
    """What to leave as it is: the `cpu` request, the `memory` requests, or the `autoscaling`."""
