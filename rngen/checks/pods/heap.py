"""Rules on a runtime's heap and the container's memory limit."""

import re

from rngen.checks.registry import Category, Outcomes, rule
from rngen.data import dig
from rngen.diagnostics.finding import Severity
from rngen.kube.heaps import GO_LIMIT, heap_of
from rngen.kube.index import Index
from rngen.kube.quantities import format_memory, milli
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container
from rngen.yamlio.edits import Edit

_MEBIBYTE = 2**20
_LARGEST_SHARE = 0.9
_ADVISED_SHARE = 0.75


@rule("heap-over-limit", Severity.WARNING, Category.PODS, Container)
def heap_over_limit(container: Container, index: Index) -> Outcomes:
    """A runtime may grow its heap past what the memory limit leaves for it.

    The runtime sees no need to collect garbage, so the kernel kills the container first. The JVM and Node need memory
    beside the heap, so theirs may take 90% of the limit at most. `GOMEMLIMIT` covers all that Go uses, and may equal
    the limit. rngen reads `-Xmx`, `-XX:MaxHeapSize`, `-XX:MaxRAMPercentage` and `--max-old-space-size` from the command
    line and from variables such as `JAVA_OPTS`, including those from a ConfigMap.

    Bad:
        container: {env: [{name: JAVA_TOOL_OPTIONS, value: -Xmx512m}]}

    Good:
        container: {env: [{name: JAVA_TOOL_OPTIONS, value: "-XX:MaxRAMPercentage=75"}]}
    """
    heap = heap_of(container, index)
    if not heap:
        return
    limit = milli(container.limits["memory"]) // 1000
    share = 1 if heap.setting.name == "GOMEMLIMIT" else _LARGEST_SHARE
    if limit >= _MEBIBYTE and heap.size > limit * share:
        yield Violation(
            heap.setting.manifest,
            heap.setting.path,
            f"`{heap.flag}` lets the heap of {container} grow to {format_memory(int(heap.size))}, "
            f"and its memory limit is {format_memory(limit)}",
            "The runtime needs memory beside the heap, so under load the kernel kills the container.",
            f"keep the heap to about {int(limit * _ADVISED_SHARE) // _MEBIBYTE} MiB, or raise the limit",
        )


@rule("go-memory-limit-unit", Severity.ERROR, Category.PODS, Container)
def go_memory_limit_unit(container: Container, index: Index) -> Outcomes:
    """`GOMEMLIMIT` is not in a unit that Go reads as it was meant.

    Go takes bytes, or `KiB`, `MiB`, `GiB` and `TiB`, and refuses to start with a Kubernetes quantity such as `512Mi`.
    A bare `512`, or a `resourceFieldRef` with a divisor, is a few hundred bytes. That is a warning: the program runs,
    and collects garbage without pause.

    Bad:
        container: {env: [{name: GOMEMLIMIT, value: 450Mi}]}

    Good:
        container: {env: [{name: GOMEMLIMIT, value: 450MiB}]}
    """
    for position, variable in enumerate(container.data.get("env", ())):
        if variable.get("name") != "GOMEMLIMIT":
            continue
        path = (*container.path, "env", position)
        value = variable.get("value", "")
        divisor = dig(variable, "valueFrom", "resourceFieldRef", "divisor")
        too_small = f"`GOMEMLIMIT` of {container} is read as bytes, so it is far too small"
        why = "Go collects garbage without pause, which takes up to half of the CPU."
        if divisor and milli(divisor) > 1000:
            path += ("valueFrom", "resourceFieldRef", "divisor")
            yield Violation(container.manifest, path, too_small, why, "", [Edit(path, "1")], Severity.WARNING)
        elif re.fullmatch(r"[0-9]{1,6}", value):
            advice = f"give it a unit, such as `{value}MiB`"
            yield Violation(container.manifest, (*path, "value"), too_small, why, advice, (), Severity.WARNING)
        elif value[:1].isdecimal() and "$" not in value and not GO_LIMIT.fullmatch(value):
            path += ("value",)
            yield Violation(
                container.manifest,
                path,
                f"Go cannot read `GOMEMLIMIT` of {container}",
                "A Go program stops at once, with `malformed GOMEMLIMIT`.",
                "write a whole number of `MiB` or `GiB`",
                [Edit(path, f"{value}B")] if GO_LIMIT.fullmatch(f"{value}B") else (),
            )
