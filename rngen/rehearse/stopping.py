"""The kubelet's stop sequence: the preStop hook, the stop signal, and the rest of the grace period."""

import select
import time
from contextlib import ExitStack, suppress
from http.client import HTTPException
from socket import socket

from rngen.checks.rehearsal.observations import InFlight, Stop
from rngen.data import dig
from rngen.rehearse.container import EngineContainer
from rngen.rehearse.kernel import FirstProcess, KernelView
from rngen.rehearse.plan import RunPlan
from rngen.rehearse.probing import HttpTarget, Prober

_LEAST_GRACE_SECONDS = 2
"""What the kubelet grants after a hook that has used up the grace period."""
_ACCEPT_SECONDS = 0.5
_HOLD_SECONDS = 3
_ANSWER_SECONDS = 10
_POLL_SECONDS = 0.1
_SHELLS = ("sh", "ash", "dash", "bash", "zsh", "busybox")
_LINUX_SIGNALS = {"HUP": 1, "INT": 2, "QUIT": 3, "USR1": 10, "USR2": 12, "TERM": 15, "WINCH": 28}


def stop(
    plan: RunPlan, container: EngineContainer, kernel: KernelView, prober: Prober, target: HttpTarget | None
) -> Stop:
    """Stop a container while a request to `target` is in flight."""
    hook_seconds, hook_failure = _run_hook(plan, prober)
    allowed = max(plan.workload.grace_seconds - hook_seconds, _LEAST_GRACE_SECONDS)
    signal = dig(plan.container.data, "lifecycle", "stopSignal") or plan.image.stop_signal
    process = kernel.first_process()
    has_handler = _has_handler(process, signal)
    result = Stop(signal, allowed, process.name if process else None, has_handler, hook_failure)
    with ExitStack() as connections:
        requests = _begin_requests(target, connections) if target else []
        container.signal(signal)
        signalled = time.monotonic()
        if requests:
            result = result._replace(in_flight=_finish_requests(requests, allowed))
    # An init such as tini also shows no handler, as it waits for signals. A shell without one never hears any.
    is_deaf = has_handler is False and result.process in _SHELLS
    wait_seconds = min(allowed, _HOLD_SECONDS) if is_deaf else allowed
    released = time.monotonic()
    while True:
        now = time.monotonic()
        exited = container.exit()
        if exited:
            return result._replace(seconds=now - released, exit=exited)
        if now - signalled >= wait_seconds:
            break
        time.sleep(_POLL_SECONDS)
    listeners = kernel.listeners() or ()
    return result._replace(still_listens=any(not listener.is_loopback for listener in listeners))


def _run_hook(plan: RunPlan, prober: Prober) -> tuple[int, str | None]:
    """Return the seconds that the preStop hook takes, and how it failed. A sleep is counted, but not waited for."""
    hook = dig(plan.container.data, "lifecycle", "preStop") or {}
    if "sleep" in hook:
        return int(hook["sleep"].get("seconds", 0)), None
    if "exec" not in hook and ("httpGet" not in hook or hook["httpGet"].get("host")):
        return 0, None
    began = time.monotonic()
    answer = prober.ask(hook, prober.port_of(hook), max(plan.workload.grace_seconds, 1))
    has_run = answer.passes or answer.status is not None  # the kubelet does not look at a hook's status
    return int(time.monotonic() - began), None if has_run else answer.text


def _has_handler(process: FirstProcess | None, signal: str) -> bool | None:
    number = int(signal) if signal.isdecimal() else _LINUX_SIGNALS.get(signal.upper().removeprefix("SIG"))
    if process is None or not number:
        return None
    return bool(process.handled_signals >> (number - 1) & 1)


class _Request:
    """A request that is sent but for its last bytes."""

    def __init__(self, connection: socket, text: str, held_back: int) -> None:
        self.connection = connection
        self.is_in_handler = held_back == 0 or not text.endswith("\r\n\r\n")
        """Its headers are whole, so a server that has not answered is working on it."""
        data = text.encode()
        self._rest = data[len(data) - held_back :]
        connection.sendall(data[: len(data) - held_back])

    def has_news(self, seconds: float) -> bool:
        """Return whether an answer or the end of the connection has come, or comes in this time."""
        return bool(select.select([self.connection], [], [], seconds)[0])

    def finish(self) -> None:
        with suppress(OSError):
            self.connection.sendall(self._rest)

    def is_answered(self) -> bool:
        try:
            return self.connection.recv(64).startswith(b"HTTP/")
        except OSError:
            return False


def _begin_requests(target: HttpTarget, connections: ExitStack) -> list[_Request]:
    """Return the requests that the server has begun to read, and has not answered.

    A probe is answered too quickly to be in flight. So one lacks the end of its headers, and one that of its body.
    """
    headers = target.headers | {"Connection": "close"}
    head = f"GET {target.path} HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    requests = []
    for text, held_back in ((f"{head}\r\n", 2), (f"{head}Content-Length: 2\r\n\r\n{{}}", 1)):
        connection = target.connection(_ANSWER_SECONDS)
        connections.callback(connection.close)
        with suppress(OSError, HTTPException):
            connection.connect()
            requests.append(_Request(connection.sock, text, held_back))
    time.sleep(_ACCEPT_SECONDS)
    return [request for request in requests if not request.has_news(0)]


def _finish_requests(requests: list[_Request], allowed: float) -> InFlight:
    requests[0].has_news(min(_HOLD_SECONDS, allowed / 2))
    for request in requests:
        request.finish()
    if any(request.is_answered() for request in requests):
        return InFlight.ANSWERED
    if any(request.is_in_handler for request in requests):
        return InFlight.DROPPED
    return InFlight.CLOSED_UNREAD
