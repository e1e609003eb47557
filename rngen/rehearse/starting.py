"""Probes a container from its start until it is Ready, has exited, or plainly will not be Ready."""

import time

from rngen.checks.rehearsal.observations import Answer, FailedProbe, Listener, Start
from rngen.data import Json
from rngen.kube.probes import PROBES, Timing, handler_of, start_budget
from rngen.rehearse.container import EngineContainer
from rngen.rehearse.kernel import KernelView
from rngen.rehearse.plan import RunPlan
from rngen.rehearse.probing import Prober

_HEALTH_PATHS = ("/healthz", "/health", "/ping", "/status", "/up", "/api/health", "/actuator/health", "/")
_READINESS_PATHS = ("/ready", "/readyz", "/health/ready", "/actuator/health/readiness", "/q/health/ready")
_LIVENESS_PATHS = ("/livez", "/health/live", "/actuator/health/liveness", "/q/health/live")
_POLL_SECONDS = 0.25
_SETTLE_SECONDS = 3
"""How long a wrong answer must stay the same before it counts as the last one."""
_OVERTIME_SECONDS = 30
"""How long to go on beyond the budget, to learn how much more it needs."""
_DEFAULT_STARTUP_SECONDS = 15


class Starter:
    def __init__(self, plan: RunPlan, container: EngineContainer, kernel: KernelView, prober: Prober) -> None:
        self._plan = plan
        self._container = container
        self._kernel = kernel
        self._prober = prober
        self._listeners: list[Listener] | None = None
        self.probes: dict[str, Json] = {}
        """By field, those that can be sent."""
        self.elsewhere: list[str] = []
        """The fields of those that call another host, or a port without a number."""
        for field in PROBES:
            probe = plan.container.data.get(field, {})
            handler = handler_of(probe)
            if handler == "exec" or (handler and prober.port_of(probe) and not probe[handler].get("host")):
                self.probes[field] = probe
            elif handler:
                self.elsewhere.append(field)

    def wait(self, started: float) -> Start:
        """Return how the start went. `started` is its time on the monotonic clock."""
        usual_seconds = self._plan.container.manifest.facts.startup_seconds or _DEFAULT_STARTUP_SECONDS
        deadline = (start_budget(self._plan.container) or 3 * usual_seconds) + _OVERTIME_SECONDS
        symptoms = None
        changed_at = 0.0
        suggested: list[FailedProbe] = []
        restarting_probe = "startupProbe" if "startupProbe" in self.probes else "livenessProbe"
        alive_seconds = None
        while True:
            seconds = time.monotonic() - started
            failed = self._probe()
            exited = self._container.exit()
            if exited:
                return Start(seconds, exited)
            if alive_seconds is None and all(failure.field != restarting_probe for failure in failed):
                alive_seconds = seconds
            if not failed:
                return Start(seconds, listeners=self._listeners, alive_seconds=alive_seconds or 0)
            if (failed, self._listeners) != symptoms:
                symptoms = (failed, self._listeners)
                changed_at = seconds
                suggested = []
            elif not suggested and seconds - changed_at >= _SETTLE_SECONDS:
                suggested = [self._with_suggestion(failure) for failure in failed]
            is_final = bool(suggested) and all(self._is_final(each, seconds >= usual_seconds) for each in suggested)
            if is_final or seconds >= deadline:
                self._require_reachable(failed)
                return Start(seconds, None, suggested or failed, self._listeners)
            time.sleep(_POLL_SECONDS)

    def _probe(self) -> list[FailedProbe]:
        """Send each probe once, and return those that fail. Without probes, a port behind a Service has to open."""
        self._listeners = self._kernel.listeners()
        failed = []
        for field, probe in self.probes.items():
            port = self._prober.port_of(probe)
            answer = self._ask(probe, port)
            if not answer.passes:
                failed.append(FailedProbe(field, port, answer))
        declared = [port for port in self._plan.container.data.get("ports", ()) if port.get("protocol", "TCP") == "TCP"]
        if declared and self._plan.is_served and not self.probes:
            port = declared[0].get("containerPort")
            answer = self._ask({"tcpSocket": {}}, port)
            if not answer.passes:
                failed.append(FailedProbe(None, port, answer))
        return failed

    def _ask(self, probe: Json, port: int | None) -> Answer:
        # The sockets decide where they are known: a proxy accepts any connection, and pasta's reaches loopback too.
        if port and self._listeners is not None:
            if Listener(port, is_loopback=False) not in self._listeners:
                return Answer(False, "no connection", is_unreachable=True)
            if "httpGet" not in probe:
                return Answer(True, "a connection")
        return self._prober.ask(probe, port, Timing.of(probe).timeout)

    def _with_suggestion(self, failure: FailedProbe) -> FailedProbe:
        """Look for a port and a path that do answer."""
        probe = self.probes.get(failure.field or "", {})
        port = failure.port
        if failure.answer.is_unreachable:
            port = self._other_port(failure.port)
            if port is None:
                return failure
            failure = failure._replace(open_port=port)
            if "httpGet" not in probe or port not in self._plan.ports:
                return failure
            failure = failure._replace(answer=self._ask(probe, port))
        if not failure.answer.is_wrong_path:
            return failure
        own_paths = _READINESS_PATHS if failure.field == "readinessProbe" else _LIVENESS_PATHS
        for path in (*own_paths, *_HEALTH_PATHS):
            if self._ask(probe | {"httpGet": probe["httpGet"] | {"path": path}}, port).passes:
                return failure._replace(working_path=path)
        return failure

    def _other_port(self, expected: int | None) -> int | None:
        """Return the port that the server has most likely opened instead."""
        declared = {port.get("containerPort") for port in self._plan.container.data.get("ports", ())}
        if self._listeners is None:
            unexpected = [port for port in self._plan.ports if port != expected and port not in declared]
            ports = [port for port in unexpected if self._prober.connect(port).passes]
        elif any(listener.port == expected for listener in self._listeners):
            ports = []
        else:
            ports = [port for port, is_loopback in self._listeners if not is_loopback and port not in declared]
        ports.sort(key=lambda port: (port not in self._plan.image.ports, port not in self._plan.ports))
        return ports[0] if ports else None

    def _is_final(self, failure: FailedProbe, is_overdue: bool) -> bool:
        """Return whether more time would change nothing. A slow starter may open a port for its metrics first."""
        if Listener(failure.port or 0, is_loopback=True) in (self._listeners or ()):
            return True
        if failure.open_port is None and failure.working_path:
            return True
        has_usual_port = any(listener.port in self._plan.ports for listener in self._listeners or ())
        is_elsewhere = failure.open_port in self._plan.ports or (failure.answer.is_unreachable and has_usual_port)
        return is_overdue and (is_elsewhere or failure.answer.is_wrong_path)

    def _require_reachable(self, failed: list[FailedProbe]) -> None:
        for failure in failed:
            is_open = Listener(failure.port or 0, is_loopback=False) in (self._listeners or ())
            if failure.port and is_open and failure.answer.is_unreachable:
                self._prober.require_local_engine(failure.port)
