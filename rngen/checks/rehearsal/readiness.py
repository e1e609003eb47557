"""A container that runs, but is Ready late or never."""

import math
from collections.abc import Sequence

from rngen.checks.registry import Category, Outcomes, rule
from rngen.checks.rehearsal.observations import FailedProbe, Rehearsal
from rngen.data import DataPath
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.probes import PROBES, Timing, handler_of, probe_action, probe_name, start_budget
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container
from rngen.yamlio.edits import Edit

_NEVER_READY = "Its pods would run, but never be Ready."
_NO_TRAFFIC = "Its pods would be Ready, and every connection to them would fail."
_TOLERATED_SECONDS = 3
_MARGIN = 1.25


@rule("listens-elsewhere", Severity.ERROR, Category.REHEARSAL, Rehearsal)
def listens_elsewhere(seen: Rehearsal, index: Index) -> Outcomes:
    """The container listens on another port than its pod names.

    The log looks healthy, and the pod stays at `0/1 Running` until a probe restarts it.
    """
    container = seen.container
    moved = {failure.port: failure for failure in _failures(seen) if failure.open_port}
    for expected, failure in moved.items():
        paths = _port_paths(container, expected)
        message = f"{container} listens on port {failure.open_port}, and not on {expected}"
        edits = [Edit(path, failure.open_port) for path in paths]
        yield Violation(container.manifest, paths[0], message, _consequence(failure), edits=edits)


@rule("listens-on-loopback", Severity.ERROR, Category.REHEARSAL, Rehearsal)
def listens_on_loopback(seen: Rehearsal, index: Index) -> Outcomes:
    """The container listens only on its loopback address.

    Probes and Services call the pod's own address. Many development servers bind `127.0.0.1` unless told otherwise.
    """
    container = seen.container
    by_port = {failure.port: failure for failure in _failures(seen)}
    for expected, failure in by_port.items():
        port = _loopback_port(seen, failure)
        if port:
            message = f"{container} listens on port {port} of its loopback address only"
            advice = f"make it listen on port {expected} of 0.0.0.0, usually with a flag such as `--host`"
            yield Violation(
                container.manifest, _port_paths(container, expected)[0], message, _consequence(failure), advice
            )


@rule("probe-path", Severity.ERROR, Category.REHEARSAL, Rehearsal)
def probe_path(seen: Rehearsal, index: Index) -> Outcomes:
    """A probe calls a path that the container does not serve, or that needs a login.

    rngen then tries the usual health paths, and last of all `/`. See that the one it finds suits the probe: a liveness
    path must check no dependency. If none answers, a TCP probe at least shows that the server is there.
    """
    container = seen.container
    for failure in _distinct(seen):
        if not failure.field or not failure.answer.is_wrong_path:
            continue
        path = (*container.path, failure.field, "httpGet")
        action = container.data[failure.field]["httpGet"]
        message = f"{probe_name(failure.field, container)} gets {failure.answer.text} from `{action.get('path', '/')}`"
        if failure.working_path:
            message += f", but `{failure.working_path}` answers"
            advice = ""
            edits = [Edit((*path, "path"), failure.working_path)]
        else:
            advice = "no usual path answers either; serve this one, or probe the port alone:"
            edits = [Edit(path), Edit((*container.path, failure.field, "tcpSocket"), {"port": action["port"]})]
        yield Violation(container.manifest, (*path, "path"), message, _consequence(failure), advice, edits)


@rule("probe-never-passes", Severity.ERROR, Category.REHEARSAL, Rehearsal)
def probe_never_passes(seen: Rehearsal, index: Index) -> Outcomes:
    """A probe still fails well after the time that the container has to start.

    It opens no port, answers with an error or too slowly, or the probe's command fails. If it waits for a database,
    give it the address of one in `--env-file`.
    """
    container = seen.container
    reported = set()
    for failure in _distinct(seen):
        is_explained = failure.open_port or failure.answer.is_wrong_path or _loopback_port(seen, failure)
        if is_explained or not seen.start:
            continue
        waited = f"after {seen.start.seconds:.0f} s"
        if failure.answer.is_unreachable or not failure.field:
            path = _port_paths(container, failure.port)[0]
            message = f"nothing in {container} accepts connections on port {failure.port} {waited}"
            advice = "make it listen on that port of 0.0.0.0; if it only needs longer, raise `startupSeconds`"
        else:
            path = (*container.path, failure.field)
            message = f"{probe_name(failure.field, container)} still fails {waited}, with {failure.answer.text}"
            advice = "see what the probe waits for; if it only needs longer, raise `startupSeconds` or its timeout"
        if message not in reported:
            reported.add(message)
            yield Violation(container.manifest, path, message, seen.with_log(_consequence(failure)), advice)


@rule("start-slow", Severity.WARNING, Category.REHEARSAL, Rehearsal)
def start_slow(seen: Rehearsal, index: Index) -> Outcomes:
    """The container takes longer to be Ready than `startupSeconds` says.

    The startup probe's budget and `simulate` both rest on that figure. Beyond the budget this is an error, as the
    kubelet restarts the container before it is up. A busy node is slower than a laptop.
    """
    container = seen.container
    if not seen.start or not seen.start.is_ready:
        return
    seconds = seen.start.seconds
    stated = container.manifest.facts.startup_seconds
    budget = start_budget(container)
    wanted = math.ceil(seconds * _MARGIN)
    is_understated = stated is not None and seconds > stated + _TOLERATED_SECONDS
    path: DataPath = ("startupSeconds",)
    edits = [Edit(path, wanted)] if is_understated else []
    took = f"{container} is Ready after {seconds:.0f} s"
    if budget is not None and seen.start.alive_seconds > budget:
        if not is_understated or "startupProbe" not in container.data:
            field = "startupProbe" if "startupProbe" in container.data else "livenessProbe"
            timing = Timing.of(container.data[field])
            path = (*container.path, field)
            if field == "startupProbe":
                edits.append(Edit((*path, "failureThreshold"), math.ceil(2 * wanted / timing.period) + 1))
            else:
                edits.append(Edit((*path, "initialDelaySeconds"), 2 * wanted))
        why = "The kubelet would restart it before it is up, again and again."
        message = f"{took}, and its probes allow {budget} s"
        yield Violation(container.manifest, path, message, why, edits=edits, severity=Severity.ERROR)
    elif is_understated:
        why = "A scale-up takes longer than `simulate` assumes, and a busy node may use up the startup probe's budget."
        yield Violation(container.manifest, path, f"{took}, and `startupSeconds` is {stated}", why, edits=edits)


def _failures(seen: Rehearsal) -> Sequence[FailedProbe]:
    """Return the probes that failed, unless something that the container was refused explains them."""
    return seen.start.failed if seen.start and not seen.denial else ()


def _distinct(seen: Rehearsal) -> list[FailedProbe]:
    """Return the failed probes, without a startup probe that only repeats another."""
    container = seen.container
    actions = {field: probe_action(container.data[field], container) for field in PROBES if field in container.data}
    startup = actions.pop("startupProbe", None)
    is_copy = any(actions.get(failure.field or "", ()) == startup for failure in _failures(seen))
    return [failure for failure in _failures(seen) if not (is_copy and failure.field == "startupProbe")]


def _loopback_port(seen: Rehearsal, failure: FailedProbe) -> int | None:
    """Return the loopback port that a probe should have reached: its own, or the container's only one."""
    if not seen.start or not failure.answer.is_unreachable or failure.open_port:
        return None
    listeners = seen.start.listeners or ()
    ports = [listener.port for listener in listeners if listener.is_loopback]
    if failure.port in ports:
        return failure.port
    return ports[0] if len(ports) == len(listeners) == 1 else None


def _port_paths(container: Container, port: int | None) -> list[DataPath]:
    """Return every place that has a port's number."""
    declared = enumerate(container.data.get("ports", ()))
    paths = [
        (*container.path, "ports", at, "containerPort") for at, entry in declared if entry.get("containerPort") == port
    ]
    for field in PROBES:
        probe = container.data.get(field, {})
        handler = handler_of(probe)
        if handler and probe[handler].get("port") == port:
            paths.append((*container.path, field, handler, "port"))
    return paths


def _consequence(failure: FailedProbe) -> str:
    if failure.field is None:
        return _NO_TRAFFIC
    if failure.field == "readinessProbe" or failure.open_port or failure.answer.is_unreachable:
        return _NEVER_READY
    return "The kubelet would restart it again and again."
