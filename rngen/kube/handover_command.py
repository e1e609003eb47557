"""The `rngen handover` command line that findings advise."""

from rngen.kube.manifest import Manifest
from rngen.kube.workload_kinds import DEPLOYMENT, ROLLOUT, STATEFUL_SET


def handover_advice(workload: Manifest) -> str:
    """Return how to release a live workload's `replicas`."""
    if workload.kind not in (DEPLOYMENT.name, STATEFUL_SET.name, ROLLOUT.name):
        return "remove the field from the live object's last applied configuration, or give it to another field manager"
    prefix = "" if workload.kind == DEPLOYMENT.name else f"{workload.kind.lower()}/"
    return f"run `rngen handover {prefix}{workload.name}{workload.namespace_flag} --apply`"
