"""The settings that a profile's `overrides` fix, whatever `tune` would write on a workload."""

from rngen.data import DataPath, dig
from rngen.profile.origin import resolved_again
from rngen.profile.schema.values import SAME_AS_REQUEST
from rngen.render.origin import WorkloadOrigin
from rngen.simulate.engine.target import Target


def is_overridden(target: Target, path: DataPath) -> bool:
    """Return whether `overrides` fixes the value at this path of a workload. A limit of `request` still follows."""
    origin = target.workload.manifest.origin
    if not isinstance(origin, WorkloadOrigin):
        return False
    layers = resolved_again(origin.profile, origin.name).layers
    values = (dig(layer.data, *path) for layer in layers if layer.path == ("overrides",))
    return any(value not in (None, SAME_AS_REQUEST) for value in values)
