"""Readiness and startup probes, and the ports that probes use."""

import re
from math import ceil

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import closest, listed
from rngen.kube.index import Index
from rngen.kube.probes import PROBES, Timing, handler_of, probe_name
from rngen.kube.traffic import endpoints, main_endpoint
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container, Workload
from rngen.yamlio.edits import Edit

_PROXY = re.compile("proxy|envoy|nginx|caddy")
_NOTICEABLE_DELAY = 60
_WHEN_IT_NEVER_PASSES = {
    "startupProbe": "the container never counts as started, so the pod never becomes Ready",
    "readinessProbe": "the pod never becomes Ready, so it gets no traffic and its rollout stalls",
    "livenessProbe": "a container that hangs is never restarted",
}


@rule("no-readiness-probe", Severity.WARNING, Category.PODS, Workload, reach=Reach.LINKED)
def no_readiness_probe(workload: Workload, index: Index) -> Outcomes:
    """A container behind a Service has no readiness probe.

    Its pod counts as Ready the moment the process starts. It gets requests before it listens, a rollout replaces
    working pods with it, and nothing takes it out of rotation later. Sidecars need no probe, nor do ports that are
    only scraped for metrics.

    Bad:
        container: {readinessProbe: null}

    Good:
        container: {readinessProbe: {httpGet: {path: /ready, port: http}}}
    """
    served = index.derived(endpoints).get(workload)
    if not served or any("readinessProbe" in container.data for _, container in served):
        return
    service, container = main_endpoint(workload, served)
    probed = [other for other in workload.running if "readinessProbe" in other.data]
    if workload.main in probed or service.spec.get("publishNotReadyAddresses"):
        return
    if probed and (_PROXY.search(container.name) or any(_probes(other, container) for other in probed)):
        return
    if "startupProbe" in container.data:
        why = "Nothing takes a pod out of rotation while it cannot serve, so its share of the requests fails."
    else:
        why = (
            "Each new pod gets requests as soon as its process starts, and nothing takes it out of rotation while it "
            "cannot serve."
        )
    yield Violation(
        workload.manifest,
        (*container.path, "readinessProbe"),
        f"{container} has no readiness probe, but {service} sends it traffic",
        why,
        "add a readiness probe that passes only while the container can serve",
    )


def _probes(prober: Container, container: Container) -> bool:
    """Return whether one container's readiness probe calls a port of another."""
    probe = prober.data["readinessProbe"]
    port = prober.port_number(probe.get(handler_of(probe), {}).get("port"))
    return any(declared.get("containerPort") == port for declared in container.data.get("ports", ()))


@rule("probe-port-unknown", Severity.ERROR, Category.PODS, Workload)
def probe_port_unknown(workload: Workload, index: Index) -> Outcomes:
    """A probe names a port that its container does not declare.

    The API server accepts this, but the kubelet cannot run the probe. A name must be one of the same container's
    ports. A number needs no declaration, so one that the pod does not declare draws only a note.

    Bad:
        container: {readinessProbe: {httpGet: {port: health}}}

    Good:
        container: {readinessProbe: {httpGet: {port: http}}}
    """
    for container in workload.running:
        data = container.data
        declared = [port.get(key) for port in data.get("ports", ()) for key in ("name", "containerPort")]
        for kind in PROBES:
            handler = kind in data and handler_of(data[kind])
            if not handler:
                continue
            port = data[kind][handler].get("port")
            if port and port not in declared:
                violation = _unknown_port(workload, container, kind, handler)
                if violation:
                    yield violation


def _unknown_port(workload: Workload, container: Container, kind: str, handler: str) -> Violation | None:
    port = container.data[kind][handler]["port"]
    path = (*container.path, kind, handler, "port")
    ports = container.data.get("ports", ())
    probe = probe_name(kind, container)
    if not isinstance(port, str):
        numbers = [
            declared.get("containerPort") for other in workload.running for declared in other.data.get("ports", ())
        ]
        if not ports or port in numbers or "host" in container.data[kind][handler]:
            return None
        message = f"{probe} calls port {port}, but the pod declares only {listed(map(str, numbers))}"
        why = "The probe works if the process listens there all the same, and fails every time if it does not."
        return Violation(container.manifest, path, message, why, "correct the port, or declare it", (), Severity.NOTE)
    if handler == "grpc" or port.isdecimal():
        return None  # these are rejected outright, which another rule says
    choices = [declared.get("name") or declared.get("containerPort") for declared in ports]
    choice = closest(port, map(str, choices)) if len(choices) > 1 else next(iter(choices), None)
    return Violation(
        container.manifest,
        path,
        f"{probe} calls a port named `{port}`, which that container does not declare",
        f"The kubelet cannot run the probe, and {_WHEN_IT_NEVER_PASSES[kind]}.",
        "use a port of this container, or declare one with that name",
        [Edit(path, choice)] if choice in choices else (),
    )


@rule("probe-timeout-over-period", Severity.NOTE, Category.PODS, Container)
def probe_timeout_over_period(container: Container, index: Index) -> Outcomes:
    """A probe's timeout is so much longer than its period that a hang is noticed late.

    The kubelet runs one check at a time. While the container hangs, the timeout sets the pace and the period means
    nothing. This is reported where the kubelet then acts at least a minute later than the numbers suggest. A startup
    probe passes, as more time does no harm there.

    Bad:
        container: {readinessProbe: {periodSeconds: 5, timeoutSeconds: 60}}

    Good:
        container: {readinessProbe: {periodSeconds: 5, timeoutSeconds: 3}}
    """
    for kind in ("readinessProbe", "livenessProbe"):
        probe = container.data.get(kind)
        if not probe or probe.get("timeoutSeconds", 1) <= probe.get("periodSeconds", 10):
            continue
        timing = Timing.of(probe)
        if timing.failures * timing.timeout - timing.failure_seconds >= _NOTICEABLE_DELAY:
            yield Violation(
                container.manifest,
                (*container.path, kind, "timeoutSeconds"),
                f"{probe_name(kind, container)} waits {timing.timeout}s for an answer, "
                f"but is due every {timing.period}s",
                f"If the container hangs, the kubelet acts after about {timing.failures * timing.timeout}s, not "
                f"{timing.failure_seconds}s.",
                "shorten the timeout",
            )


@rule("startup-budget", Severity.ERROR, Category.PODS, Workload)
def startup_budget(workload: Workload, index: Index) -> Outcomes:
    """The probes allow less time than the profile's `startupSeconds`.

    The startup probe, or without one the liveness probe, kills the container before it has started, again and again.
    The first check can come at once, so the budget that is sure is `initialDelaySeconds + (failureThreshold - 1) x
    periodSeconds`. A start that falls in the last period is a matter of luck, and draws a warning.

    Bad:
        workload:
          startupSeconds: 60
          probes: {startup: {periodSeconds: 5, failureThreshold: 6}}

    Good:
        workload: {startupSeconds: 60}
    """
    needed = workload.manifest.facts.startup_seconds
    container = workload.main
    if not needed or not container:
        return
    kind = "startupProbe" if "startupProbe" in container.data else "livenessProbe"
    if kind not in container.data:
        return
    timing = Timing.of(container.data[kind])
    if timing.guaranteed_start < needed:
        path = (*container.path, kind, "failureThreshold")
        is_certain = timing.delay + timing.failure_seconds < needed
        failures = ceil((3 * needed - timing.delay) / timing.period) + 1
        yield Violation(
            workload.manifest,
            path,
            f"{container} takes {needed}s to start, but its {kind.removesuffix('Probe')} probe is sure to allow only "
            f"{timing.guaranteed_start}s",
            f"After {timing.failures} failed checks, {timing.period}s apart, the kubelet kills the container, which "
            f"{'ends' if is_certain else 'can end'} in CrashLoopBackOff.",
            "allow three times the usual start" if kind == "startupProbe" else "add a startup probe",
            [Edit(path, failures)] if kind == "startupProbe" else (),
            None if is_certain else Severity.WARNING,
        )
