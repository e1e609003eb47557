"""A probe's timing and handler, with the defaults that the kubelet applies."""

from typing import Any, NamedTuple

from rngen.data import Json
from rngen.kube.workloads import Container

PROBES = ("startupProbe", "readinessProbe", "livenessProbe")
HANDLERS = ("httpGet", "tcpSocket", "grpc", "exec")


class Timing(NamedTuple):
    """A probe's timing in seconds, and its failure threshold."""

    delay: int
    period: int
    timeout: int
    failures: int

    @classmethod
    def of(cls, probe: Json) -> "Timing":
        """Read a probe's timing. A zero gets the default too."""
        return cls(
            probe.get("initialDelaySeconds", 0),
            probe.get("periodSeconds") or 10,
            probe.get("timeoutSeconds") or 1,
            probe.get("failureThreshold") or 3,
        )

    @property
    def failure_seconds(self) -> int:
        """How long the probe goes on failing before the kubelet acts, nominally."""
        return self.failures * self.period

    @property
    def guaranteed_start(self) -> int:
        """The time that a container is sure to get. The first check may come at once."""
        return self.delay + self.failure_seconds - self.period


def start_budget(container: Container) -> int | None:
    """Return the seconds that the probes are sure to allow for a start, or None if none would restart it."""
    probe = container.data.get("startupProbe") or container.data.get("livenessProbe")
    return Timing.of(probe).guaranteed_start if probe else None


def probe_name(field: str, container: Container) -> str:
    """Name a probe for a message."""
    return f"the {field.removesuffix('Probe')} probe of {container}"


def handler_of(probe: Json) -> str | None:
    for handler in HANDLERS:
        if handler in probe:
            return handler
    return None


def probe_action(probe: Json, container: Container) -> tuple[Any, ...]:
    """Return what a probe does, in a form in which two spellings of one check compare equal."""
    handler = handler_of(probe)
    action = probe.get(handler or "", {})
    return (
        handler,
        container.port_number(action.get("port")) or action.get("port"),
        action.get("path", "").lstrip("/"),
        action.get("scheme", "HTTP"),
        *(action.get(key) or None for key in ("host", "httpHeaders", "service", "command")),
    )
