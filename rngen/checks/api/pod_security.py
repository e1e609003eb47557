"""The rule on Pod Security admission."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rngen.checks.api import security_standards as standards
from rngen.checks.api.security_standards import Standard, enforced_in
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath, Json, dig
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.probes import PROBES
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container, Workload
from rngen.yamlio.edits import Edit

_CONTEXT = "securityContext"
_FORBIDDEN_IN_CONTEXT: dict[tuple[str, ...], Any] = {
    ("privileged",): True,
    ("seccompProfile", "type"): "Unconfined",
    ("appArmorProfile", "type"): "Unconfined",
    ("windowsOptions", "hostProcess"): True,
}


class _Breach(NamedTuple):
    """One setting that a Pod Security level forbids or requires, and the edit that corrects it."""

    message: str
    edit: Edit


@rule("pod-security", Severity.ERROR, Category.API, Index, reach=Reach.WORKLOAD)
def pod_security(index: Index, _: Index) -> Outcomes:
    """A pod breaks the Pod Security level that its namespace enforces.

    The workload is accepted, with a warning, and then every pod is refused. The rule applies where the input holds the
    Namespace with its `pod-security.kubernetes.io/enforce` label, and follows `enforce-version`. From 1.35, a pod with
    `hostUsers: false` may run as root.

    Bad:
        Namespace/store: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}

    Good:
        Namespace/store: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}
        pod: {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}
        container: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
    """
    enforced = {space.name: enforced_in(space, index.version) for space in index.of_kind("Namespace")}
    if not enforced:
        return
    for manifest, workload in index.workloads.items():
        namespace = index.namespace_of(manifest)
        standard = enforced.get(namespace)
        if not standard:
            continue
        why = f"The namespace `{namespace}` enforces the level {standard.level}, so every pod of {manifest} is refused."
        for message, edit in _breaches(workload, standard):
            yield Violation(manifest, edit.path, message, why, edits=[edit])


def _breaches(workload: Workload, standard: Standard) -> Iterator[_Breach]:
    manifest = workload.manifest
    pod = workload.pod
    path = workload.pod_path
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        if pod.get(field):
            yield _Breach(f"{manifest} has `{field}`", Edit((*path, field)))
    for position, volume in enumerate(pod.get("volumes", ())):
        for source in volume:
            is_unlisted = source != "name" and source not in standards.RESTRICTED_VOLUMES
            if source == "hostPath" or (standard.is_restricted and is_unlisted):
                yield _Breach(f"{manifest} has a `{source}` volume", Edit((*path, "volumes", position, source)))
    is_user_mapped = pod.get("hostUsers") is False and standard.allows(standards.USER_NAMESPACES_SINCE)
    holders: list[tuple[object, DataPath, Json]] = [(manifest, path, pod)]
    holders += [(container, container.path, container.data) for container in workload.containers]
    for owner, at, data in holders:
        context = data.get(_CONTEXT, {})
        yield from _in_context(owner, (*at, _CONTEXT), context, standard)
        if context.get("procMount") == "Unmasked" and (standard.is_restricted or not is_user_mapped):
            yield _Breach(f"{owner} has `procMount: Unmasked`", Edit((*at, _CONTEXT, "procMount")))
        if standard.is_restricted and not is_user_mapped:
            yield from _as_root(owner, (*at, _CONTEXT), context, standard)
    for container in workload.containers:
        yield from _reaches_host(container, standard)
    if standard.is_restricted and not is_user_mapped:
        yield from _unset(workload, "runAsNonRoot", True)
    if dig(pod, "os", "name") != "windows":
        yield from _unhardened(workload, standard)


def _in_context(owner: object, path: DataPath, context: Json, standard: Standard) -> Iterator[_Breach]:
    for steps, forbidden in _FORBIDDEN_IN_CONTEXT.items():
        if steps[0] in context and dig(context, *steps) == forbidden:
            value = "true" if forbidden is True else forbidden
            yield _Breach(f"{owner} has `{'.'.join(steps)}: {value}`", Edit((*path, steps[0])))
    allowed = standards.BASELINE_CAPABILITIES
    if standard.restricts(standards.DROP_CAPABILITIES_SINCE):
        allowed = {"NET_BIND_SERVICE"}
    added = dig(context, "capabilities", "add") or ()
    extra = [capability for capability in added if capability not in allowed]
    if extra:
        kept = [capability for capability in added if capability in allowed]
        yield _Breach(f"{owner} adds the capability {extra[0]}", Edit((*path, "capabilities", "add"), kept or None))
    for position, sysctl in enumerate(context.get("sysctls", ())):
        if not standard.allows(standards.SYSCTLS_SINCE.get(sysctl.get("name"))):
            yield _Breach(f"{owner} sets the sysctl `{sysctl.get('name')}`", Edit((*path, "sysctls", position)))
    for field, value in context.get("seLinuxOptions", {}).items():
        is_allowed_type = field == "type" and standard.allows(standards.SELINUX_TYPES_SINCE.get(value))
        if value and field != "level" and not is_allowed_type:
            yield _Breach(f"{owner} has the SELinux {field} `{value}`", Edit((*path, "seLinuxOptions", field)))


def _as_root(owner: object, path: DataPath, context: Json, standard: Standard) -> Iterator[_Breach]:
    if context.get("runAsUser") == 0 and standard.restricts(standards.NO_USER_ZERO_SINCE):
        yield _Breach(f"{owner} runs as user 0", Edit((*path, "runAsUser")))
    if context.get("runAsNonRoot") is False:
        yield _Breach(f"{owner} may run as root", Edit((*path, "runAsNonRoot"), True))


def _reaches_host(container: Container, standard: Standard) -> Iterator[_Breach]:
    for position, port in enumerate(container.data.get("ports", ())):
        if port.get("hostPort"):
            yield _Breach(f"{container} has a host port", Edit((*container.path, "ports", position, "hostPort")))
    if standard.oldest >= standards.NO_PROBE_HOST_SINCE:
        for holder in (*((probe,) for probe in PROBES), ("lifecycle", "postStart"), ("lifecycle", "preStop")):
            for steps in ((*holder, "httpGet", "host"), (*holder, "tcpSocket", "host")):
                if dig(container.data, *steps):
                    yield _Breach(f"the `{holder[-1]}` of {container} names a host", Edit((*container.path, *steps)))


def _unset(workload: Workload, field: str, value: Any) -> Iterator[_Breach]:
    """Yield a breach if some container has a field neither in its own security context nor in the pod's."""
    contexts = [container.data.get(_CONTEXT, ()) for container in workload.containers]
    if field not in workload.pod.get(_CONTEXT, ()) and not all(field in context for context in contexts):
        yield _Breach(f"{workload.manifest} does not set `{field}`", Edit((*workload.pod_path, _CONTEXT, field), value))


def _unhardened(workload: Workload, standard: Standard) -> Iterator[_Breach]:
    """Yield what the level `restricted` requires on Linux and the pod lacks."""
    if standard.restricts(standards.SECCOMP_SINCE):
        yield from _unset(workload, "seccompProfile", {"type": "RuntimeDefault"})
    for container in workload.containers:
        path = (*container.path, _CONTEXT)
        context = container.data.get(_CONTEXT, {})
        may_escalate = context.get("allowPrivilegeEscalation") is not False
        if may_escalate and standard.restricts(standards.NO_ESCALATION_SINCE):
            yield _Breach(f"{container} may gain privileges", Edit((*path, "allowPrivilegeEscalation"), False))
        dropped = dig(context, "capabilities", "drop") or ()
        if "ALL" not in dropped and standard.restricts(standards.DROP_CAPABILITIES_SINCE):
            yield _Breach(f"{container} keeps its capabilities", Edit((*path, "capabilities", "drop"), ["ALL"]))
