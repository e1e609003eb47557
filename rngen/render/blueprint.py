"""What every planner starts from, and what it gives back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rngen.diagnostics.finding import Finding, InputError, Severity, error
from rngen.diagnostics.paths import DataPath, Json, dotted
from rngen.profile.origin import place_in_workload
from rngen.profile.profile import Profile
from rngen.profile.workload import ResolvedWorkload

NAME_LABEL = "app.kubernetes.io/name"
Section = Mapping[str, Any]


class Planned(NamedTuple):
    """One object: the section of the workload that asked for it, and its template's variables."""

    section: DataPath
    variables: Json


class Blueprint:
    """One workload, with the names and labels that its objects share."""

    def __init__(self, profile: Profile, workload: ResolvedWorkload, version: int) -> None:
        self.profile = profile
        self.workload = workload
        self.version = version
        self.name = workload.name
        self.values = values = workload.values
        self.namespace: str | None = profile.settings.get("namespace")
        self.container = values.get("container", self.name)
        self.selector: Json = values.get("selector", {"matchLabels": {NAME_LABEL: self.name}})
        labels = self.selector.get("matchLabels")
        self.selector_labels: dict[str, str] = labels if isinstance(labels, dict) else {}
        self._labels = ({} if "selector" in values else self.selector_labels) | values.get("labels", {})
        self._annotations = values.get("annotations", {})

    def plan(self, path: DataPath, section: Section, **variables: Any) -> Planned:
        """An object with its metadata. `variables` may hold a default `name`, and `labels` and `annotations` to add."""
        labels = self._labels | variables.get("labels", {}) | section.get("labels", {})
        annotations = self._annotations | variables.get("annotations", {}) | section.get("annotations", {})
        variables["name"] = section.get("name") or variables.get("name", self.name)
        variables["namespace"] = self.namespace
        variables["labels"] = labels or None
        variables["annotations"] = annotations or None
        return Planned(path, variables)

    def require(self, path: DataPath, section: Section, *keys: str) -> None:
        if missing := [key for key in keys if key not in section]:
            whose = f"`{dotted(path)}` of `{self.name}`" if path else f"`{self.name}`"
            findings = [
                self._error("missing-value", (*path, key), f"{whose} has no `{key}`", f"add `{dotted((*path, key))}`")
                for key in missing
            ]
            raise InputError(*findings)

    def refuse_together(self, path: DataPath, section: Section, short: str, full: str) -> None:
        """`short` is only a way to write `full`, and would be lost beside it."""
        if short in section and full in section:
            fix = f"write it into `{full}`, or delete one of them with `null`"
            raise self.refuse((*path, short), f"`{short}` has no effect beside `{full}`", fix)

    def refuse(self, path: DataPath, message: str, fix: str, rule: str = "bad-value") -> InputError:
        return InputError(self._error(rule, path, message, fix))

    def warning(self, rule: str, path: DataPath, message: str, fix: str) -> Finding:
        return Finding(rule, Severity.WARNING, message, fix, place_in_workload(self.workload, path).locate())

    def _error(self, rule: str, path: DataPath, message: str, fix: str) -> Finding:
        return error(rule, message, fix, place_in_workload(self.workload, path).locate())


def named_list(entries: Mapping[Any, Any] | None, key: str = "name") -> list[Json] | None:
    """A map by name as Kubernetes' list of named items."""
    if not entries:
        return None
    return [{key: name, **entry} if type(name) is str else entry for name, entry in entries.items()]
