"""What a rehearsal saw. `render` loads every rule, so this module imports nothing that runs a container."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from rngen.data import Json
from rngen.diagnostics.finding import Skipped
from rngen.kube.workloads import Container, Workload

_SHOWN_LOG_LINES = 12


class Image(NamedTuple):
    id: str
    user: str
    working_directory: str
    stop_signal: str
    ports: Sequence[int]


class Exit(NamedTuple):
    code: int
    is_oom: bool


class Listener(NamedTuple):
    port: int
    is_loopback: bool


class Answer(NamedTuple):
    """The result of a probe."""

    passes: bool
    text: str
    status: int | None = None
    is_unreachable: bool = False

    @property
    def is_wrong_path(self) -> bool:
        return self.status in (401, 403, 404, 405)


class FailedProbe(NamedTuple):
    field: str | None
    """None for the declared port of a container that has no probe."""
    port: int | None
    answer: Answer
    """That of `open_port`, if there is one and it could be asked."""
    open_port: int | None = None
    """Where the container listens instead."""
    working_path: str | None = None


class Start(NamedTuple):
    seconds: float
    """Until it was Ready, exited, or was given up on."""
    exit: Exit | None = None
    failed: Sequence[FailedProbe] = ()
    listeners: Sequence[Listener] | None = None
    """None if the container's sockets cannot be seen."""
    alive_seconds: float = 0
    """Until the probe that would restart it first passed."""

    @property
    def is_ready(self) -> bool:
        return not self.exit and not self.failed


class Unwritable(NamedTuple):
    path: str | None
    directory: str | None
    """Where an empty volume would help, and hide none of the image's files."""


class Unreadable(NamedTuple):
    path: str
    owner: int
    group: int


class MissingCapability(NamedTuple):
    names: Sequence[str]


class PrivilegedPort(NamedTuple):
    port: int | None


Denial = Unwritable | Unreadable | MissingCapability | PrivilegedPort


class InFlight(Enum):
    """What became of a request that began before the stop signal."""

    ANSWERED = auto()
    DROPPED = auto()
    CLOSED_UNREAD = auto()
    """Closed before its headers were whole. Some servers that finish their requests do that too."""


class Stop(NamedTuple):
    signal: str
    allowed_seconds: int
    """What the preStop hook leaves of the grace period."""
    process: str | None
    """The name of process 1."""
    has_handler: bool | None
    hook_failure: str | None
    in_flight: InFlight | None = None
    seconds: float = 0
    """From the signal, or the end of the request in flight, until its exit."""
    exit: Exit | None = None
    """None if the kubelet would have had to kill it."""
    still_listens: bool = False


class Cost(NamedTuple):
    path: str
    cpu_seconds: float = 0
    """For one request."""
    requests: int = 0
    warm_up_requests: int = 0
    failure: str | None = None


class Rehearsal:
    """One run of a workload's main container. The fields of a phase that it did not reach stay None."""

    def __init__(self, workload: Workload, container: Container, image: Image, skipped: list[Skipped]) -> None:
        self.workload = workload
        self.container = container
        self.image = image
        self.skipped = skipped
        self.exec_failure: str | None = None
        self.start: Start | None = None
        self.log: Sequence[str] = ()
        self.denial: Denial | None = None
        self.idle_bytes: int | None = None
        self.cost: Cost | None = None
        self.stop: Stop | None = None

    @property
    def exit(self) -> Exit | None:
        """How it ended, if it did so before it was told to stop."""
        return self.start.exit if self.start else None

    @property
    def has_crashed(self) -> bool:
        return self.exit is not None and not (self.exit.code == 0 and runs_to_completion(self.workload))

    def with_log(self, why: str) -> str:
        """Return a finding's reason, followed by the end of the log."""
        if not self.log:
            return f"{why} Its log is empty."
        return "\n".join([f"{why} Its log ends:", *(f"| {line}" for line in self.log[-_SHOWN_LOG_LINES:])])


def runs_to_completion(workload: Workload) -> bool:
    return bool(workload.pod.get("restartPolicy", "Always") != "Always")


def security_context(workload: Workload, container: Container) -> Json:
    """Return the pod's security context, overridden by the container's."""
    return {**workload.pod.get("securityContext", {}), **container.data.get("securityContext", {})}


def is_refused_as_root(workload: Workload, container: Container, image: Image) -> bool:
    """Return whether the kubelet would refuse the container, as it cannot tell that its user is not root."""
    security = security_context(workload, container)
    user = str(security.get("runAsUser", image.user.partition(":")[0]))
    return bool(security.get("runAsNonRoot")) and not (user.isdecimal() and int(user) > 0)
