"""A team's own rule: a JSON Schema that each object, pod or container must fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import Literal

from jsonschema_rs import ValidationError, ValidationErrorKind, Validator

from rngen.checks.config import CONFIG_NAME
from rngen.checks.registry import Category, Outcomes, Reach, Rule, Stage
from rngen.data import DataPath, Json, dig, dotted
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import listed
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.yamlio.writer import block

_EMPTY_METADATA: Json = {"labels": {}, "annotations": {}}


@dataclass(frozen=True)
class TeamRule:
    name: str
    severity: Severity
    kinds: Sequence[str]
    """Empty for every kind."""
    each: Literal["object", "pod", "container"]
    message: str
    why: str
    schema: Json
    validator: Validator

    def as_rule(self) -> Rule:
        """Return it as the engine runs it."""
        page = self._page()
        return Rule(
            self.name, self.severity, Category.TEAM, Stage.OBJECTS, True, page, Manifest, (), self._run, Reach.WORKLOAD
        )

    def _page(self) -> str:
        scope = listed(self.kinds, most=len(self.kinds)) or "any kind"
        source = f"This rule is from `{CONFIG_NAME}`. Each {self.each} of {scope} must fit this schema:"
        paragraphs = [_one_line(self.message), _one_line(self.why), source, indent(block(self.schema), "    ")]
        return "\n\n".join(filter(None, paragraphs))

    def _run(self, manifest: Manifest, index: Index) -> Outcomes:
        if self.kinds and manifest.kind not in self.kinds:
            return
        for owner, prefix in self._parts(manifest, index):
            for fault in self._faults(dig(manifest.data, *prefix)):
                yield self._violation(manifest, owner, prefix, fault)

    def _parts(self, manifest: Manifest, index: Index) -> Iterator[tuple[object, DataPath]]:
        """Yield each part of an object that the schema is for, with its path."""
        workload = index.workloads.get(manifest)
        if self.each == "object":
            yield manifest, ()
        elif workload and self.each == "pod":
            yield manifest, workload.template_path
        elif workload:
            yield from ((container, container.path) for container in workload.containers)

    def _faults(self, data: Json) -> list[ValidationError]:
        faults = list(self.validator.iter_errors(data))
        if faults or self.each == "container" or not isinstance(data, dict):
            return faults
        # To Kubernetes no labels are empty labels, so an object without any also lacks a required one.
        completed = data | {"metadata": _EMPTY_METADATA | data.get("metadata", {})}
        return [fault for fault in self.validator.iter_errors(completed) if _is_missing_metadata(fault)]

    def _violation(self, manifest: Manifest, owner: object, prefix: DataPath, fault: ValidationError) -> Violation:
        steps = tuple(fault.instance_path)
        if isinstance(fault.kind, ValidationErrorKind.Required):
            steps = (*steps, fault.kind.property)
            advice = f"add `{dotted(steps, dig(manifest.data, *prefix))}`"
        elif steps:
            advice = f"change `{dotted(steps, dig(manifest.data, *prefix))}`: {fault.message}"
        else:
            advice = f"change the {self.each}: {fault.message}"
        why = _one_line(self.why) or f"`{CONFIG_NAME}` requires it."
        return Violation(manifest, prefix + steps, f"{owner}: {_one_line(self.message)}", why, advice)


def _is_missing_metadata(fault: ValidationError) -> bool:
    is_in_metadata = len(fault.instance_path) == 2 and fault.instance_path[0] == "metadata"
    return is_in_metadata and isinstance(fault.kind, ValidationErrorKind.Required)


def _one_line(text: str) -> str:
    return " ".join(text.split())
