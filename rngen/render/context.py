"""What every planner starts from, and what it returns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, cast

from rngen.data import DataPath, Json, dig, dotted
from rngen.diagnostics.finding import Finding, InputError, Severity, error
from rngen.profile.kinds import kind_of
from rngen.profile.layering.merging import contributions
from rngen.profile.origin import place_in_workload
from rngen.profile.profile import Profile
from rngen.profile.workload import NAME_LABEL, ResolvedWorkload
from rngen.render.source_map import UNRECORDED, SourceMap

if TYPE_CHECKING:
    from rngen.profile.schema.models.common import Labelled

Labels = dict[str, str]


class MetadataVariables(TypedDict):
    name: str
    namespace: str | None
    labels: Labels | None
    annotations: Labels | None


class ObjectPlan(NamedTuple):
    section: DataPath
    """The section of the workload that asked for the object."""
    variables: MetadataVariables
    """For its template. Each template has a subtype of its own."""
    sources: SourceMap


class RenderContext:
    """One workload, with the names and labels that its objects share."""

    def __init__(
        self, profile: Profile, workload: ResolvedWorkload, version: int, *, record_sources: bool = False
    ) -> None:
        values = workload.values
        self.profile = profile
        self.workload = workload
        self.version = version
        self.values = values
        self.kind = kind_of(values)
        self.own_section = cast("Any", values.get(self.kind.section, {}))
        """The section of its kind, such as `statefulSet`."""
        self.name: str = self.own_section.get("name", workload.name)
        """The name of its object, which is its key in the profile unless that section gives another."""
        self.namespace: str | None = values.get("namespace") or profile.settings.get("namespace")
        self.container = values.get("container", self.name)
        self.selector: Json = values.get("selector", {"matchLabels": {NAME_LABEL: self.name}})
        has_own_labels = "selector" in values
        if self.kind.runs_to_completion and not self.has_defaults:
            self.selector = {"matchLabels": values.get("podLabels", {})}  # a Job needs no label of ours
            has_own_labels = True
        match_labels = self.selector.get("matchLabels")
        self.selector_labels: Labels = match_labels if isinstance(match_labels, dict) else {}
        default_labels = {} if has_own_labels else self.selector_labels
        self._labels = default_labels | values.get("labels", {})
        self._annotations = values.get("annotations", {})
        self._records_sources = record_sources

    @property
    def has_defaults(self) -> bool:
        """Whether planners may add what the profile does not say. With `bare`, an import renders just what it read."""
        return "bare" not in self.workload.archetypes

    def metadata(
        self, section: Labelled, name: str = "", labels: Labels | None = None, annotations: Labels | None = None
    ) -> MetadataVariables:
        """Return an object's metadata. What its section sets wins over the planner's `name`, labels and annotations."""
        return {
            "name": str(section.get("name") or name or self.name),
            "namespace": self.namespace,
            "labels": self._labels | (labels or {}) | section.get("labels", {}) or None,
            "annotations": self._annotations | (annotations or {}) | section.get("annotations", {}) or None,
        }

    def without_deleted_metadata(self, plan: ObjectPlan) -> MetadataVariables:
        """Return a plan's variables without the workload's labels and annotations that its section sets to null."""
        variables = plan.variables
        path = plan.section or (self.kind.section,)
        section = dig(self.values, *path) or {}
        for field in ("labels", "annotations"):
            if field not in section or not variables[field]:
                continue
            written: Json = {}
            for _, entries in contributions(self.workload.layers, (*path, field)):
                written |= entries
            kept = {key: value for key, value in (variables[field] or {}).items() if written.get(key, "") is not None}
            variables = variables.copy()
            variables[field] = kept or None
        return variables

    def source_map(self, section: DataPath) -> SourceMap:
        """Start the map of an object whose section holds its name, labels, annotations and `spec` fields."""
        if not self._records_sources:
            return UNRECORDED
        sources = SourceMap(section)
        for field in ("name", "labels", "annotations"):
            sources.copied(("metadata", field), (*section, field))
        if "namespace" in self.values:
            sources.copied(("metadata", "namespace"), ("namespace",))
        sources.copied(("spec",), section)
        return sources

    def own_source_map(self) -> SourceMap:
        """Start the map of the workload's own object, whose `spec` fields are in the section of its kind."""
        sources = self.source_map(())
        section = (self.kind.section,)
        sources.derived(("metadata", "name"), (*section, "name") if "name" in self.own_section else ())
        sources.copied(("spec",), section)
        return sources

    def require(self, path: DataPath, section: Mapping[str, object], *keys: str) -> None:
        """Raise InputError for each of the keys that a section lacks."""
        missing = [key for key in keys if key not in section]
        if not missing:
            return
        owner = f"`{dotted(path)}` of `{self.name}`" if path else f"`{self.name}`"
        findings = [
            self._error("missing-value", (*path, key), f"{owner} has no `{key}`", f"add `{dotted((*path, key))}`")
            for key in missing
        ]
        raise InputError(*findings)

    def refuse_together(self, path: DataPath, section: Mapping[str, object], shorthand: str, full: str) -> None:
        """Raise InputError if a shorthand stands beside the field that it abbreviates, where it would be lost."""
        if shorthand in section and full in section:
            fix = f"write it into `{full}`, or delete one of them with `null`"
            raise self.refuse((*path, shorthand), f"`{shorthand}` has no effect beside `{full}`", fix)

    def refuse(self, path: DataPath, message: str, fix: str, rule: str = "bad-value") -> InputError:
        return InputError(self._error(rule, path, message, fix))

    def warning(self, rule: str, path: DataPath, message: str, fix: str) -> Finding:
        return Finding(rule, Severity.WARNING, message, fix, place_in_workload(self.workload, path).locate())

    def _error(self, rule: str, path: DataPath, message: str, fix: str) -> Finding:
        return error(rule, message, fix, place_in_workload(self.workload, path).locate())


def named_list(entries: Mapping[Any, Any] | None, key: str = "name") -> list[Json] | None:
    """Turn a map by name into Kubernetes' list of named items."""
    if not entries:
        return None
    return [{key: name, **entry} if type(name) is str else entry for name, entry in entries.items()]
