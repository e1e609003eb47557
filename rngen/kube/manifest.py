"""One Kubernetes object, and the way back to the file that it came from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from rngen.data import DataPath, Json, dotted
from rngen.diagnostics.finding import Location
from rngen.diagnostics.positions import Document
from rngen.kube.facts import NO_WORKLOAD_FACTS, WorkloadFacts
from rngen.yamlio.edits import Edit
from rngen.yamlio.writer import flow

_NOTHING: Json = {}


class Origin(Protocol):
    """Turns paths in an object into places and words in the file that a person edits.

    A profile's origin also takes the paths of a workload's facts, such as `("connections", NAME)`. With no manifest,
    paths start at the top of the profile, such as `("quota", "pods")`.
    """

    def locate(self, manifest: "Manifest | None", path: DataPath, *, key: bool = False) -> Location: ...

    def spell(self, manifest: "Manifest | None", edit: Edit) -> str: ...


class Manifest:
    """An object with a text `apiVersion` and `kind`, and a map as `metadata`. `data` is shared: never change it."""

    __slots__ = ("annotations", "api_version", "data", "facts", "kind", "name", "namespace", "origin", "owners", "spec")

    def __init__(self, data: Json, origin: Origin, facts: WorkloadFacts = NO_WORKLOAD_FACTS) -> None:
        self.data = data
        self.origin = origin
        self.facts = facts
        self.api_version: str = data["apiVersion"]
        self.kind: str = data["kind"]
        self.spec: Json = data.get("spec", _NOTHING)
        metadata = data["metadata"]
        self.name: str = metadata.get("name", "")
        self.namespace: str = metadata.get("namespace", "")
        self.annotations: dict[str, str] = metadata.get("annotations", _NOTHING)
        self.owners: Sequence[Json] = metadata.get("ownerReferences", ())

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def namespace_flag(self) -> str:
        """` -n NAMESPACE` for a command line about it, or nothing if it names none."""
        return f" -n {self.namespace}" if self.namespace else ""

    def __str__(self) -> str:
        return f"{self.kind} `{self.name}`"


def count_kinds(manifests: Iterable[Manifest]) -> Counter[tuple[str, str]]:
    """Return how many of the objects have each `apiVersion` and `kind`."""
    return Counter([(manifest.api_version, manifest.kind) for manifest in manifests])


class FileOrigin(NamedTuple):
    """An object in a manifest file. `prefix` leads to it inside a List."""

    document: Document
    prefix: DataPath = ()

    def locate(self, manifest: Manifest | None, path: DataPath, *, key: bool = False) -> Location:
        return self.document.locate(self.prefix + path, key=key)

    def spell(self, manifest: Manifest | None, edit: Edit) -> str:
        existing = len(edit.path) - 1
        while existing > 0 and self.document.node(self.prefix + edit.path[:existing]) is None:
            existing -= 1
        return spell_edit(edit, existing, manifest.data if manifest else None)


def spell_edit(edit: Edit, existing: int, data: Any = None, *, delete: bool = True) -> str:
    """Describe an edit in words. The first `existing` steps of its path are in the file; the rest can be pasted."""
    if edit.value is None and delete:
        return f"delete `{dotted(edit.path, data)}`"
    value = edit.value
    for step in reversed(edit.path[existing + 1 :]):
        value = [value] if isinstance(step, int) else {step: value}
    step = edit.path[existing]
    text = f"- {flow(value)}" if isinstance(step, int) else flow({step: value})[1:-1]
    if not existing:
        return f"write `{text}`"
    return f"under `{dotted(edit.path[:existing], data)}`, write `{text}`"
