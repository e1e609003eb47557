"""How a live Deployment is applied, and each tool's procedure for letting go of `replicas`."""

import json
import shlex
from collections.abc import Callable
from typing import NamedTuple

from rngen.cluster.handover import Step, kubectl_steps
from rngen.cluster.kubectl import Kubectl
from rngen.cluster.status import text
from rngen.cluster.writers import HOLDER, writers
from rngen.kube.last_applied import last_applied
from rngen.kube.manifest import Manifest

_HELM_RELEASE = "meta.helm.sh/release-name"
_ARGO_TRACKING = "argocd.argoproj.io/tracking-id"
_ARGO_INSTANCE = "argocd.argoproj.io/instance"
_FLUX_KUSTOMIZATION = "kustomize.toolkit.fluxcd.io"
_FLUX_HELM_RELEASE = "helm.toolkit.fluxcd.io"
_BOOKKEEPERS = (HOLDER, "kubectl-last-applied")
_NOT_TESTED = " [not tested]"


class Procedure(NamedTuple):
    applied_by: str
    steps: list[Step]


def detect(deployment: Manifest) -> str:
    """One of PROCEDURES. The label `managed-by: Helm` proves nothing: `helm template` writes it too."""
    by_argo = any(writer.manager.startswith("argocd") for writer in writers(deployment))
    if by_argo or _ARGO_TRACKING in deployment.annotations or _label(deployment, _ARGO_INSTANCE):
        return "argocd"
    if _label(deployment, f"{_FLUX_KUSTOMIZATION}/name"):
        return "flux"
    return "helm" if _HELM_RELEASE in deployment.annotations else "kubectl"


def _kubectl(deployment: Manifest, kubectl: Kubectl) -> Procedure:
    managers = [w.manager for w in writers(deployment) if w.applies_server_side and w.manager not in _BOOKKEEPERS]
    if managers:
        applied_by = f"server-side apply, as `{managers[0]}`"
    else:
        applied_by = "client-side apply" if last_applied(deployment.data) else "something other than `kubectl apply`"
    last = Step("Remove `replicas` from the manifest, and apply it. Do not apply the old manifest in between.")
    return Procedure(applied_by, [*kubectl_steps(deployment, kubectl), last])


def _helm(deployment: Manifest, kubectl: Kubectl) -> Procedure:
    release = f"Helm, as the release `{deployment.annotations.get(_HELM_RELEASE, '?')}`"
    if any(writer.applies_server_side and writer.manager.startswith("helm") for writer in writers(deployment)):
        steps = [*kubectl_steps(deployment, kubectl), Step("Remove `replicas` from the chart, and upgrade.")]
        procedure = Procedure(f"{release}, server-side", _marked(steps, " [tested with Helm 4]"))
    else:
        # One chart serves several environments, and each must look up its own count.
        is_at_home = deployment.annotations.get("meta.helm.sh/release-namespace") == deployment.namespace
        namespace = ".Release.Namespace" if is_at_home else json.dumps(deployment.namespace)
        lookup = f'lookup "apps/v1" "Deployment" {namespace} {json.dumps(deployment.name)}'
        step = Step(
            "Helm resets a field that leaves the chart, so render the live count in place of the fixed one, and "
            "upgrade. If the chart computes the name, use that expression. A first install leaves the field out.",
            f"{{{{- with {lookup} }}}}\nreplicas: {{{{ .spec.replicas }}}}\n{{{{- end }}}}",
        )
        procedure = Procedure(f"{release}, client-side", _marked([step], " [tested with Helm]"))
    if _label(deployment, f"{_FLUX_HELM_RELEASE}/name"):
        drift = Step(
            f"If Flux's HelmRelease detects drift, first make it ignore the field.{_NOT_TESTED}",
            "driftDetection:\n  ignore:\n    - paths: [/spec/replicas]\n      target: {kind: Deployment}",
        )
        procedure.steps.insert(0, drift)
    return procedure


def _argo_cd(deployment: Manifest, kubectl: Kubectl) -> Procedure:
    tracked = deployment.annotations.get(_ARGO_TRACKING, "").partition(":")[0] or _label(deployment, _ARGO_INSTANCE)
    name = (tracked or _label(deployment, "app.kubernetes.io/instance") or "APPLICATION").replace("_", "/")
    steps = [
        Step(
            "Pause automatic sync, here and in any parent application or ApplicationSet that would switch it on "
            f"again. Note its settings first.{_NOT_TESTED}",
            shlex.join(["argocd", "app", "set", "--sync-policy=none", "--", name]),
        ),
        *_marked(list(kubectl_steps(deployment, kubectl)), " [tested with kubectl in Argo CD's place]"),
        Step(
            "Remove `replicas` in Git, sync that commit, and restore automatic sync. The sync option `Replace=true` "
            f"must be off: it resets the field at every sync.{_NOT_TESTED}"
        ),
    ]
    return Procedure(f"Argo CD, as the application `{name}`", steps)


def _flux(deployment: Manifest, kubectl: Kubectl) -> Procedure:
    name = _label(deployment, f"{_FLUX_KUSTOMIZATION}/name") or "NAME"
    flags = [f"--namespace={_label(deployment, f'{_FLUX_KUSTOMIZATION}/namespace') or 'flux-system'}"]
    flags += [f"--context={kubectl.context}"] if kubectl.context else []
    steps = [
        Step(
            f"Suspend the Kustomization.{_NOT_TESTED}", shlex.join(["flux", "suspend", "kustomization", name, *flags])
        ),
        *_marked(list(kubectl_steps(deployment, kubectl)), " [tested with kubectl in Flux's place]"),
        Step(
            f"Remove `replicas` in Git, wait until Flux's source has that commit, and resume.{_NOT_TESTED}",
            shlex.join(["flux", "resume", "kustomization", name, *flags]),
        ),
    ]
    return Procedure(f"Flux, as the Kustomization `{name}`", steps)


PROCEDURES: dict[str, Callable[[Manifest, Kubectl], Procedure]] = {
    "kubectl": _kubectl,
    "helm": _helm,
    "argocd": _argo_cd,
    "flux": _flux,
}


def _marked(steps: list[Step], mark: str) -> list[Step]:
    return [step._replace(text=step.text + mark) for step in steps]


def _label(deployment: Manifest, key: str) -> str:
    return text(deployment.data, "metadata", "labels", key)
