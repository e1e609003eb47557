"""Live rules on containers that cannot start, that keep ending, or whose probes fail."""

from collections.abc import Iterator
from typing import NamedTuple

from rngen.checks.live.containers import Failure, LiveContainer, named_container
from rngen.checks.live.state import LiveWorkload
from rngen.checks.live.status import quoted
from rngen.checks.registry import Category, Outcomes, rule
from rngen.data import DataPath
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import counted
from rngen.kube.index import Index
from rngen.kube.violation import Violation

_EXIT_CODES = {
    0: "It ends without an error, but only a Job's container may end.",
    126: "That is a shell's code for a command that it may not execute.",
    134: "That means SIGABRT, as when a runtime's own heap is full.",
    137: "That means SIGKILL.",
    139: "That means SIGSEGV.",
    143: "That means SIGTERM.",
}
_PROBE_ADVICE = {
    "liveness": "if it was only busy, raise the probe's timeout and failure threshold, and keep dependencies out of it",
    "startup": (
        "correct the probe's port and path or, if it was only slow to start, raise its failure threshold\n"
        "(in a profile, `startupSeconds`)"
    ),
}


class FailingContainer(NamedTuple):
    """One container of a workload, in each of the pods where it fails in the same way."""

    live: LiveWorkload
    copies: list[LiveContainer]

    @property
    def example(self) -> LiveContainer:
        """A copy to quote, preferably one whose last run the kubelet still knows."""
        return min(self.copies, key=lambda copy: copy.exit_code is None)

    @property
    def extent(self) -> str:
        return f"{len(self.copies)} of {counted(len(self.live.pods), 'pod')}"

    @property
    def restarts(self) -> str:
        return counted(sum(copy.restarts for copy in self.copies), "restart")

    def violation(self, field: DataPath, message: str, why: str, advice: str) -> Violation:
        """Return a violation at a field of the container. An injected container is not in the pod template."""
        workload = self.live.workload
        container = named_container(workload, self.example.name)
        path = (*container.path, *field) if container else ("metadata", "name")
        is_up_again = all(copy.is_ready for copy in self.copies)
        severity = Severity.WARNING if is_up_again else None
        return Violation(workload.manifest, path, message, why, advice, severity=severity)

    def __str__(self) -> str:
        return f"`{self.example.name}` in {self.live.manifest}"


def _failing(live: LiveWorkload, failure: Failure) -> Iterator[FailingContainer]:
    by_name: dict[str, list[LiveContainer]] = {}
    for container in live.containers:
        if container.failure is failure:
            by_name.setdefault(container.name, []).append(container)
    for copies in by_name.values():
        yield FailingContainer(live, copies)


def _logs(container: LiveContainer) -> str:
    pod = container.pod.manifest
    return f"kubectl logs {pod.name} -c {container.name}{pod.namespace_flag}"


def _kubelets_words(container: LiveContainer, probe: str) -> str:
    failures = container.probe_failures(probe)
    return f" The kubelet says {quoted(failures[0].message)}" if failures else ""


@rule("command-not-found", Severity.ERROR, Category.LIVE, LiveWorkload)
def command_not_found(live: LiveWorkload, index: Index) -> Outcomes:
    """A container's command is not in its image.

    The runtime cannot start it, so there is no log. If a shell runs the command, the shell exits with code 127.
    `command` replaces the image's entrypoint, and its first item is the program alone, without arguments.
    """
    for failing in _failing(live, Failure.NO_COMMAND):
        example = failing.example
        advice = "correct the command, or add the program to the image"
        if example.start_error:
            evidence = f"The runtime says {quoted(example.start_error)}"
        else:
            evidence = "It exits with code 127, as a shell does when it cannot find a command."
            advice += f"; `{_logs(example)} --previous` names it"
        why = f"It cannot run in {failing.extent}. {evidence}"
        yield failing.violation(("command",), f"the command of {failing} is not in its image", why, advice)


@rule("oom-killed", Severity.ERROR, Category.LIVE, LiveWorkload)
def oom_killed(live: LiveWorkload, index: Index) -> Outcomes:
    """The kernel kills a container for lack of memory.

    It gets no warning, so its log just ends, and its requests in flight fail. If it is Ready again, a kill in the last
    hour is a warning.
    """
    for failing in _failing(live, Failure.OUT_OF_MEMORY):
        spec = failing.example.spec
        limit = spec and spec.limits.get("memory")
        if limit:
            cause = f"Its limit is {limit}."
            advice = "raise its memory request and limit, or make it use less; if it grows without end, it leaks"
        else:
            cause = "It has no limit, so its node ran out."
            advice = "request the memory that it really uses, so that it gets a node with enough"
        why = f"It was OOMKilled in {failing.extent}, and has had {failing.restarts}. {cause}"
        yield failing.violation(("resources", "limits", "memory"), f"{failing} runs out of memory", why, advice)


@rule("crash-loop", Severity.ERROR, Category.LIVE, LiveWorkload)
def crash_loop(live: LiveWorkload, index: Index) -> Outcomes:
    """A container keeps exiting.

    The kubelet waits longer before each restart, up to five minutes, and shows that as CrashLoopBackOff. The reason is
    usually at the end of the log of the previous run. If the container is Ready between crashes, this is a warning.
    """
    for failing in _failing(live, Failure.CRASH):
        example = failing.example
        message = f"{failing} keeps crashing"
        if example.exit_code is not None:
            message += f", with exit code {example.exit_code}"
        why = f"It has had {failing.restarts} in {failing.extent}."
        advice = f"`{_logs(example)} --previous` shows why"
        if example.start_error:
            why += f" The runtime says {quoted(example.start_error)}"
            advice = "correct what the runtime names"
        elif example.exit_code in _EXIT_CODES:
            why += f" {_EXIT_CODES[example.exit_code]}"
        yield failing.violation(("name",), message, why, advice)


@rule("probe-restarts", Severity.WARNING, Category.LIVE, LiveWorkload)
def probe_restarts(live: LiveWorkload, index: Index) -> Outcomes:
    """The kubelet restarts containers because their liveness or startup probe fails.

    Under load this feeds itself: a busy pod answers late and is restarted, and the rest get busier. The evidence is in
    events, which most clusters keep for an hour.
    """
    for failing in _failing(live, Failure.KILLED_BY_PROBE):
        probe = failing.example.killing_probe or "liveness"
        # The event comes before the restart is counted.
        restarts = counted(sum(max(1, copy.restarts) for copy in failing.copies), "restart")
        why = f"It has had {restarts} in {counted(len(failing.copies), 'pod')}, and each moves load to the others."
        why += _kubelets_words(failing.example, probe)
        yield failing.violation((f"{probe}Probe",), f"the {probe} probe restarts {failing}", why, _PROBE_ADVICE[probe])


@rule("readiness-failing", Severity.WARNING, Category.LIVE, LiveWorkload)
def readiness_failing(live: LiveWorkload, index: Index) -> Outcomes:
    """A container runs, but its readiness probe has not passed for over a minute.

    Its pod gets no traffic, and nothing restarts it. "Connection refused" means that nothing listens on that port of
    the pod's address, as with a server on another port or on loopback only. A 404 means a wrong path.
    """
    for failing in _failing(live, Failure.NOT_READY):
        example = failing.example
        why = f"It runs in {failing.extent} without being Ready.{_kubelets_words(example, 'readiness')}"
        advice = f"correct the probe's port and path, or see what it waits for with `{_logs(example)}`"
        yield failing.violation(("readinessProbe",), f"the readiness probe of {failing} does not pass", why, advice)
