"""How large a runtime may let its heap grow, from a container's flags and variables."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rngen.kube.index import Index
from rngen.kube.quantities import milli
from rngen.kube.settings import Setting, arguments, variables
from rngen.kube.workloads import Container

_HEAP_FLAG = re.compile(
    r"(?<![\w-])(?:(?:-Xmx|-XX:MaxHeapSize=)(?P<size>\d{1,15})(?P<unit>[kKmMgGtT]?)"
    r"|-XX:MaxRAMPercentage=(?P<percent>\d{1,3}(?:\.\d{1,9})?)"
    r"|--max[-_]old[-_]space[-_]size[= ](?P<mebibytes>\d{1,15}))(?![\w$])"
)
_OPTIONS_VARIABLE = re.compile(r"(?:OPTS|OPTIONS|ARGS|FLAGS|PARAMS|_MEM|_MEMORY)$|^(?:JAVA|JVM)_|^GOMEMLIMIT$")
_READ_FIRST = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "NODE_OPTIONS")
GO_LIMIT = re.compile(r"(\d{1,19})(?:([KMGT])iB|B)?")


class Heap(NamedTuple):
    setting: Setting
    flag: str
    size: float
    is_percentage: bool


def heap_of(container: Container, index: Index) -> Heap | None:
    """Return the setting that bounds the heap of a container that has a memory limit."""
    if "memory" not in container.limits:
        return None
    settings = [*variables(container, index, _holds_options).values(), *arguments(container)]
    if not settings:
        return None
    limit = milli(container.limits["memory"]) // 1000
    # The last flag wins, but a size always wins over a percentage.
    heaps = sorted(_heaps(settings, limit), key=lambda heap: (not heap.is_percentage, _rank(heap.setting)))
    return heaps[-1] if heaps else None


@lru_cache(maxsize=4096)
def _holds_options(name: str) -> bool:
    return _OPTIONS_VARIABLE.search(name) is not None


def _rank(setting: Setting) -> tuple[bool, bool, bool]:
    """Order settings as a runtime reads them: its own variables, a script's, the command line, `_JAVA_OPTIONS`."""
    return setting.name == "_JAVA_OPTIONS", not setting.name, setting.name not in _READ_FIRST


def _heaps(settings: list[Setting], limit: int) -> Iterator[Heap]:
    for setting in settings:
        go_limit = GO_LIMIT.fullmatch(setting.text) if setting.name == "GOMEMLIMIT" else None
        if go_limit:
            yield Heap(setting, f"GOMEMLIMIT={setting.text}", _bytes(go_limit[1], go_limit[2]), False)
        for flag in _HEAP_FLAG.finditer(setting.text):
            if flag["percent"]:
                yield Heap(setting, flag[0], limit * float(flag["percent"]) / 100, True)
            elif flag["mebibytes"]:
                yield Heap(setting, flag[0], _bytes(flag["mebibytes"], "M"), False)
            else:
                yield Heap(setting, flag[0], _bytes(flag["size"], flag["unit"]), False)


def _bytes(number: str, unit: str | None) -> int:
    return int(number) << 10 * "BKMGT".index((unit or "B").upper())
