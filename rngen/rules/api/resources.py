"""Requests and limits that the API server rejects or warns about."""

from collections.abc import Iterator
from functools import lru_cache

from rngen.diagnostics.finding import Severity
from rngen.diagnostics.paths import DataPath, dig
from rngen.kube.index import Index
from rngen.kube.manifest import Edit
from rngen.kube.problem import Problem
from rngen.kube.quantities import Quantity, format_memory, is_mistaken_for_mega, milli
from rngen.kube.workloads import Container
from rngen.rules.api import REJECTED
from rngen.rules.registry import Outcomes, rule

_MEBIBYTE = 2**20 * 1000
_SIZES = ("memory", "ephemeral-storage")


@rule("request-above-limit", Severity.ERROR, Container)
def request_above_limit(container: Container, index: Index) -> Outcomes:
    """A container requests more than its limit.

    The limit may come from the namespace's LimitRange. The workload is then accepted, and its pods are refused.

    Bad:
        container: {resources: {requests: {memory: 1Gi}, limits: {memory: 512Mi}}}

    Good:
        container: {resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}}
    """
    for resource, limit in container.limits.items():
        request = container.requests.get(resource, limit)
        if request != limit and milli(request) > milli(limit) and not (resource in _SIZES and _is_tiny(limit)):
            path = (*container.path, "resources")
            is_own = resource in container.data.get("resources", {}).get("limits", ())
            yield Problem(
                container.manifest,
                (*path, "requests", resource),
                f"{container} requests `{request}` of {resource}, above its limit of `{limit}`",
                REJECTED if is_own else "The limit is the LimitRange's default, so every pod is refused.",
                "lower the request, or",
                [Edit((*path, "limits", resource), request)],
            )


@rule("memory-unit", Severity.ERROR, Container)
def memory_unit(container: Container, index: Index) -> Outcomes:
    """A size of memory or storage is in `m`, has no unit, or is not a whole number of bytes.

    `m` means thousandths, so `512m` is half a byte, and a bare `512` is 512 bytes. Kubernetes accepts both. A size such
    as `1.1Gi` is a warning: it is stored as `1181116006400m`, and every apply draws a warning from the API server.

    Bad:
        container: {resources: {requests: {memory: 512m}}}

    Good:
        container: {resources: {requests: {memory: 512Mi}}}
    """
    for side, amounts in container.data["resources"].items() if "resources" in container.data else ():
        for resource in _SIZES:
            if resource in amounts and _is_odd(size := amounts[resource]):
                # A profile's limit follows its request unless it is set, so the request is the one to correct.
                if (
                    index.profile
                    and side == "limits"
                    and dig(container.data, "resources", "requests", resource) == size
                ):
                    continue
                yield from _odd_size(container, (*container.path, "resources", side, resource), size)


@lru_cache(maxsize=256)
def _is_odd(size: Quantity) -> bool:
    return _is_tiny(size) or milli(size) % 1000 != 0


def _is_tiny(size: Quantity) -> bool:
    return is_mistaken_for_mega(str(size)) or (0 < milli(size) < _MEBIBYTE and str(size)[-1].isdigit())


def _odd_size(container: Container, path: DataPath, size: Quantity) -> Iterator[Problem]:
    manifest, is_request = container.manifest, path[-2] == "requests"
    subject = f"the {path[-1]} {'request' if is_request else 'limit'} of {container}"
    if not _is_tiny(size):
        message = f"{subject}, about {format_memory(milli(size) // 1000)}, is not a whole number of bytes"
        why = f"It is stored as `{milli(size)}m`, and the API server warns on every apply."
        edit = Edit(path, f"{-(-milli(size) // _MEBIBYTE)}Mi")
        yield Problem(manifest, path, message, why, edits=[edit], severity=Severity.WARNING)
        return
    number, is_milli = str(size).removesuffix("m"), str(size).endswith("m")
    amount = "less than one byte" if milli(size) < 1000 else f"{milli(size) / 1000:g} bytes"
    effect = (
        f"reserves almost nothing. The node gets overfilled, and `{manifest.name}` is among the first pods evicted"
        if is_request
        else "then the container cannot run within it"
    )
    why = f"{'`m` means thousandths' if is_milli else 'A bare number is bytes'}. Kubernetes accepts this, and {effect}."
    unit, word = ("Mi", "mebibytes") if is_milli or milli(size) > 16_000 else ("Gi", "gibibytes")
    message = f"{subject}, `{size}`, is {amount}"
    yield Problem(manifest, path, message, why, f"for {number} {word}:", [Edit(path, number + unit)])
