"""The rule on liveness probes that repeat the readiness check."""

import re

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.probes import Timing, handler_of, probe_action
from rngen.kube.settings import configuration
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container

_ASKS_READINESS = re.compile(r"(?<![a-z])read(?:y|iness)|/actuator/health/?$|\b(deep|full)\b", re.IGNORECASE)
_ASKS_LIVENESS = re.compile(r"(?<![a-z])(a?live(z|ness)?|ping|up)(?![a-z])", re.IGNORECASE)


@rule("liveness-same-as-readiness", Severity.WARNING, Category.PODS, Container, reach=Reach.LINKED)
def liveness_same_as_readiness(container: Container, index: Index) -> Outcomes:
    """Liveness asks the same question as readiness.

    Readiness fails for reasons that a restart does not cure, such as overload or a dependency that is down. With one
    check for both, every pod is restarted at once where it should only have paused its traffic.

    It is a warning where the endpoint is named for readiness or is known to check dependencies, as `/actuator/health`
    does, or where liveness gives up sooner than readiness. Any other shared endpoint, such as `/healthz`, is a note.
    So is a sidecar's. One that is named for liveness passes, as do TCP probes and an answer that nginx's configuration
    gives by itself.

    Bad:
        container: {livenessProbe: {httpGet: {path: /ready, port: 8080}}}

    Good:
        container: {livenessProbe: {httpGet: {path: /healthz, port: 8080}}}
    """
    liveness = container.data.get("livenessProbe")
    readiness = container.data.get("readinessProbe")
    if not liveness or not readiness:
        return
    handler = handler_of(liveness)
    if not handler or handler not in readiness or handler == "tcpSocket":
        return
    action = liveness[handler]
    if action.get("path", "").lstrip("/") != readiness[handler].get("path", "").lstrip("/"):
        return
    if probe_action(liveness, container) != probe_action(readiness, container):
        return
    timing = Timing.of(liveness)
    asked = " ".join([*action.get("command", ()), action.get("service", ""), action.get("path", "")])
    asks_readiness = _ASKS_READINESS.search(asked)
    if (_ASKS_LIVENESS.search(asked) and not asks_readiness) or _is_fixed_answer(action.get("path"), container, index):
        return
    is_main = container is index.workloads[container.manifest].main
    is_hasty = timing.failure_seconds < Timing.of(readiness).failure_seconds
    path: DataPath = (*container.path, "livenessProbe", handler)
    if action.get("path"):
        path += ("path",)
    yield Violation(
        container.manifest,
        path,
        f"{container} uses the same check for liveness and readiness",
        f"Whatever makes it unready for about {timing.failure_seconds}s also restarts it. If that is overload or a "
        "shared dependency, all pods restart together.",
        "point liveness at a check that passes whenever the process itself responds, or remove the liveness probe",
        severity=None if (asks_readiness or is_hasty) and is_main else Severity.NOTE,
    )


def _is_fixed_answer(path: str | None, container: Container, index: Index) -> bool:
    """Return whether a mounted nginx configuration answers a path with 200, without asking anything else."""
    if not path:
        return False
    location = re.compile(rf"location\s+(=\s*)?{re.escape(path)}\s*\{{[^{{}}]{{0,500}}\breturn\s+200\b")
    return any(map(location.search, configuration(index.workloads[container.manifest], container, index)))
