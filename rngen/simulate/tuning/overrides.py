"""The settings that a profile's `overrides` fix, whatever `tune` would write on a workload."""

from rngen.data import DataPath, dig
from rngen.render.origin import WorkloadOrigin
from rngen.simulate.engine.target import Target


def is_overridden(target: Target, path: DataPath) -> bool:
    """Return whether `overrides` has a value at this path of a workload."""
    origin = target.workload.manifest.origin
    if not isinstance(origin, WorkloadOrigin):
        return False
    layers = origin.profile.workload(origin.name).layers
    return any(dig(layer.data, *path) is not None for layer in layers if layer.path == ("overrides",))
