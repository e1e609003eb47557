"""A container's probes, with their ports and the startup budget filled in."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from rngen.data import DataPath, Json
from rngen.profile.layering.exclusive import HANDLERS
from rngen.profile.schema.shorthands import MAIN_PORT
from rngen.render.context import RenderContext

if TYPE_CHECKING:
    from rngen.profile.schema.models.containers import Probes

_BUDGET_IN_START_TIMES = 3
_LEAST_BUDGET_SECONDS = 30  # even a quick starter is slow on a busy node
_LONGEST_PERIOD_SECONDS = 5
_TIMEOUT_SECONDS = 2
_HANDLERS_WITH_PORT = ("httpGet", "tcpSocket", "grpc")


def plan_probes(context: RenderContext, path: DataPath, probes: Probes, ports: list[Json], start: int | None) -> Json:
    """Return the probes by kind. `start` is the container's usual start time, where that is known."""
    planned = {kind: _with_port(context, (*path, "probes", kind), probe, ports) for kind, probe in probes.items()}
    startup = planned.get("startup")
    if type(startup) is dict:
        if HANDLERS.isdisjoint(startup):
            other = planned.get("liveness") or planned.get("readiness")
            if type(other) is not dict:
                return planned | {"startup": None}
            startup = {key: handler for key, handler in other.items() if key in HANDLERS} | startup
        planned["startup"] = startup if start is None else _with_budget(startup, start)
    return planned


def _with_budget(probe: Json, start: int) -> Json:
    period = _seconds(probe, "periodSeconds") or max(1, min(_LONGEST_PERIOD_SECONDS, start // 3))
    budget = max(_BUDGET_IN_START_TIMES * start, _LEAST_BUDGET_SECONDS) - _seconds(probe, "initialDelaySeconds")
    # The first attempt may come at once, so only the gaps between attempts are guaranteed.
    failures = max(0, math.ceil(budget / period)) + 1
    timing = {"periodSeconds": period, "timeoutSeconds": min(_TIMEOUT_SECONDS, period), "failureThreshold": failures}
    return probe | timing | probe


def _seconds(probe: Json, field: str) -> int:
    seconds = probe.get(field)
    return seconds if type(seconds) is int and seconds > 0 else 0


def _with_port(context: RenderContext, path: DataPath, probe: Any, ports: list[Json]) -> Any:
    if type(probe) is not dict:
        return probe
    for field in _HANDLERS_WITH_PORT:
        handler = probe.get(field)
        if type(handler) is dict and "port" not in handler:
            if not ports:
                fix = f"give the container a `port`, or delete the probe with `probes: {{{path[-1]}: null}}`"
                raise context.refuse(path, f"the {path[-1]} probe has no port to call", fix, "missing-value")
            if field == "grpc":  # it takes no port name
                reference = preferred_port(ports, "grpc", MAIN_PORT)["containerPort"]
            else:
                port = preferred_port(ports, MAIN_PORT)
                reference = port.get("name", port["containerPort"])
            probe = probe | {field: handler | {"port": reference}}
    return probe


def preferred_port(ports: list[Json], *names: str) -> Json:
    """Return the port with the first of these names that any has, else the first port."""
    for name in names:
        for port in ports:
            if port.get("name") == name:
                return port
    return ports[0]
