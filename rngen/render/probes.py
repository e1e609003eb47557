"""A container's probes, with their ports and the startup budget filled in."""

import math
from typing import Any

from rngen.diagnostics.paths import DataPath, Json
from rngen.profile.exclusive import HANDLERS
from rngen.profile.shorthands import MAIN_PORT
from rngen.render.blueprint import Blueprint

_BUDGET_IN_START_TIMES = 3
_LEAST_BUDGET_SECONDS = 30  # even a quick starter is slow on a busy node
_LONGEST_PERIOD_SECONDS = 5
_TIMEOUT_SECONDS = 2
_HANDLERS_WITH_PORT = ("httpGet", "tcpSocket", "grpc")


def plan_probes(blueprint: Blueprint, path: DataPath, probes: Json, ports: list[Json], start: int | None) -> Json:
    """The probes by kind. `start` is the container's usual start time, where that is known."""
    planned = {kind: _with_port(blueprint, (*path, "probes", kind), probe, ports) for kind, probe in probes.items()}
    if type(startup := planned.get("startup")) is dict:
        if HANDLERS.isdisjoint(startup):
            lender = planned.get("liveness") or planned.get("readiness")
            if type(lender) is not dict:
                return planned | {"startup": None}
            startup = {key: handler for key, handler in lender.items() if key in HANDLERS} | startup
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


def _with_port(blueprint: Blueprint, path: DataPath, probe: Any, ports: list[Json]) -> Any:
    for field in _HANDLERS_WITH_PORT if type(probe) is dict else ():
        if type(handler := probe.get(field)) is dict and "port" not in handler:
            if not ports:
                fix = f"give the container a `port`, or delete the probe with `probes: {{{path[-1]}: null}}`"
                raise blueprint.refuse(path, f"the {path[-1]} probe has no port to call", fix, "missing-value")
            # A gRPC probe takes no port name.
            port = preferred_port(ports, "grpc", MAIN_PORT) if field == "grpc" else preferred_port(ports, MAIN_PORT)
            reference = port["containerPort"] if field == "grpc" else port.get("name", port["containerPort"])
            probe = probe | {field: handler | {"port": reference}}
    return probe


def preferred_port(ports: list[Json], *names: str) -> Json:
    """The port with the first of these names that any has, else the first port."""
    for name in names:
        for port in ports:
            if port.get("name") == name:
                return port
    return ports[0]
