"""Liveness probes that restart healthy containers."""

from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.manifest import Edit
from rngen.kube.problem import Problem
from rngen.kube.workloads import Container
from rngen.rules.registry import Outcomes, rule


@rule("liveness-single-failure", Severity.WARNING, Container)
def liveness_single_failure(container: Container, index: Index) -> Outcomes:
    """One failed liveness check restarts the container.

    A pause for garbage collection or a burst of requests is enough to miss one check. The restart then moves that
    pod's load to the others, which makes them slow in turn.

    Bad:
        container: {livenessProbe: {failureThreshold: 1}}

    Good:
        container: {livenessProbe: {failureThreshold: 3}}
    """
    probe = container.data.get("livenessProbe")
    if probe and probe.get("failureThreshold") == 1:
        path = (*container.path, "livenessProbe", "failureThreshold")
        yield Problem(
            container.manifest,
            path,
            f"one failed liveness check restarts `{container.name}`",
            why=f"A single answer that takes over {probe.get('timeoutSeconds') or 1}s kills a healthy container.",
            edits=[Edit(path, 3)],
        )
