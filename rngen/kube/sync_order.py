"""The order in which Argo CD and Helm apply the objects of one release."""

from typing import NamedTuple

from rngen.kube.helm_hooks import ARGO_CD_HOOK, HELM_HOOK, SYNC_WAVE, wave_of
from rngen.kube.manifest import Manifest

STAGE_LABEL = "sync.rngen/stage"
"""On a migration and on what waits for it, for the tools that have no waves."""
_HOOK_WEIGHT = "helm.sh/hook-weight"
BEFORE, MAIN, AFTER = range(3)
_ARGO_PHASES = {"PreSync": BEFORE, "Sync": MAIN}


class SyncStep(NamedTuple):
    """When an object is applied at the first install. Each step waits for the one before it to be healthy."""

    phase: int
    wave: int


def sync_step(manifest: Manifest) -> SyncStep:
    annotations = manifest.annotations
    phase = MAIN
    if ARGO_CD_HOOK in annotations:
        phase = min(_ARGO_PHASES.get(hook.strip(), AFTER) for hook in annotations[ARGO_CD_HOOK].split(","))
    elif HELM_HOOK in annotations:
        phase = BEFORE if "pre-install" in annotations[HELM_HOOK] else AFTER
    # Argo CD reads a Helm hook's weight as its wave.
    return SyncStep(phase, wave_of({SYNC_WAVE: annotations.get(_HOOK_WEIGHT, "")} | annotations))
