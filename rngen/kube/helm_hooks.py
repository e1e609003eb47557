"""Helm's hooks, which are objects that Helm creates at an event and that are no part of a release."""

import re
from collections.abc import Mapping

from rngen.data import dig
from rngen.kube.manifest import Manifest

HELM_HOOK = "helm.sh/hook"
ARGO_CD_HOOK = "argocd.argoproj.io/hook"
SYNC_WAVE = "argocd.argoproj.io/sync-wave"
_RELEASE_LABEL = "app.kubernetes.io/instance"
_TEST_EVENTS = ("test", "test-success", "test-failure")


def wave_of(annotations: Mapping[str, object]) -> int:
    """Return the Argo CD sync wave in an object's annotations."""
    wave = str(annotations.get(SYNC_WAVE, "")).strip()
    return int(wave) if re.fullmatch(r"[+-]?[0-9]{1,9}", wave) else 0


def release_of(manifest: Manifest) -> str:
    """Return the Helm release that an object's labels name, or an empty text."""
    return str(dig(manifest.data, "metadata", "labels", _RELEASE_LABEL) or "")


def is_never_installed(manifest: Manifest) -> bool:
    """Return whether Helm creates an object only on a test, a delete or a rollback."""
    events = [event.strip() for event in manifest.annotations.get(HELM_HOOK, "").split(",")]
    return all(event in _TEST_EVENTS or event.endswith(("-delete", "-rollback")) for event in events)
