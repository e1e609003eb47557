"""A profile's resolved values, each with the layer that set it: as YAML with comments, or as JSON."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from rngen.data import DataPath, Json
from rngen.diagnostics.credentials.redaction import redact
from rngen.diagnostics.finding import Finding, InputError
from rngen.diagnostics.text import printable
from rngen.profile.archetypes import BUILT_IN
from rngen.profile.layering.objects import nearest_setters
from rngen.profile.origin import Place, setter_in_workload
from rngen.profile.profile import Profile
from rngen.profile.variables.scope import COMMAND_LINE, Scope, VariableError
from rngen.profile.workload import ResolvedWorkload
from rngen.yamlio.writer import flow, scalar

_COMMENT_COLUMN = 64
_ALREADY_APPLIED = ("extends", "containerDefaults", "sectionDefaults", "vars")


class Setting(NamedTuple):
    """Where a value was set. A built-in archetype and the command line have no file."""

    layer: str = ""
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = f"{printable(self.file)}:{self.line}" if self.file else ""
        return ", ".join(filter(None, [self.layer, place]))


class Section(NamedTuple):
    """The top of a profile, or one workload. Its credentials are hidden."""

    values: Json
    setting_of: Callable[[DataPath], Setting | None]


def as_yaml(profile: Profile, only: str | None = None) -> str:
    """Return one workload, or the profile's settings and all of its workloads."""
    lines = [] if only else list(_commented_lines(_top(profile), ""))
    workloads = _workloads(profile, only)
    if workloads:
        lines.append("workloads:")
    for name, section in workloads.items():
        lines += [f"  {scalar(name)}:", *_commented_lines(section, "    ")]
    return "".join(f"{line}\n" for line in lines)


def as_json(profile: Profile, only: str | None = None) -> str:
    """Return the same values as one object, with a list of `sources` that says where each was set."""
    workloads = _workloads(profile, only)
    sections: dict[DataPath, Section] = {} if only else {(): _top(profile)}
    values = {"environment": profile.environment, **(sections[()].values if sections else {})}
    sections.update({("workloads", name): section for name, section in workloads.items()})
    sources = []
    for prefix, section in sections.items():
        for path, _ in _lines(section.values, (), ""):
            setting = section.setting_of(path) if path else None
            if setting:
                sources.append({"path": [*prefix, *path], **setting._asdict()})
    values |= {"workloads": {name: section.values for name, section in workloads.items()}, "sources": sources}
    return json.dumps(values, indent=2) + "\n"


def _top(profile: Profile) -> Section:
    values = profile.settings
    scope = profile.variables.top if profile.variables else None
    if scope and scope.definitions:
        values = {"vars": _variables(scope, list(scope.definitions))} | values

    def setting_of(path: DataPath) -> Setting:
        if scope and path[0] == "vars":
            return _variable_setting(scope, str(path[1]))
        if path == ("namespace",) and profile.parameters.namespace:
            return Setting("--namespace")
        setters, unset = nearest_setters(profile.layers, path)
        return _setting(Place(setters[-1].layer, setters[-1].path + unset))

    return Section(redact(values), setting_of)


def _workloads(profile: Profile, only: str | None) -> dict[str, Section]:
    sections = {}
    findings: list[Finding] = []
    for name in [only] if only else profile.workload_names:
        try:
            sections[name] = _workload(profile.workload(name))
        except InputError as exc:
            findings += exc.findings
    if findings:
        raise InputError(*dict.fromkeys(findings))
    return sections


def _workload(workload: ResolvedWorkload) -> Section:
    values = {key: value for key, value in workload.values.items() if key not in _ALREADY_APPLIED}
    first: Json = {key: values[key] for key in ("archetype", "image") if key in values}
    scope = workload.scope
    if scope:
        used = [name for name in scope.definitions if name in scope.values]
        variables = _variables(scope, [*used, *workload.values.get("vars", ())])
        first |= {"vars": variables} if variables else {}
    built_in_name = next(name for name in workload.archetypes if name in BUILT_IN)
    return Section(redact(first | values), partial(_workload_setting, workload, built_in_name))


def _workload_setting(workload: ResolvedWorkload, built_in_name: str, path: DataPath) -> Setting | None:
    if workload.scope and path[0] == "vars":
        return _variable_setting(workload.scope, str(path[1]))
    place = setter_in_workload(workload, path)
    return _setting(place, built_in_name) if place else None


def _variables(scope: Scope, names: list[str]) -> dict[str, str]:
    """Return each variable's value or, where that depends on the workload, its text as written."""
    variables = {}
    for name in names:
        written = scope.definitions[name].text
        try:
            variables[name] = scope.value(name)
        except VariableError:
            if written is not None:
                variables[name] = written
    return variables


def _variable_setting(scope: Scope, name: str) -> Setting:
    layer = scope.definitions[name].layer
    return _setting(Place(layer, ("vars", name))) if layer else Setting(COMMAND_LINE)


def _setting(place: Place, built_in_name: str = "") -> Setting:
    layer = place.layer
    section = layer.path[0] if layer.path else None
    if layer.is_like:
        label = "like"
    elif section == "archetypes":
        label = f"archetype {built_in_name if layer.built_in else layer.path[1]}"
    else:
        label = str(section) if section in ("defaults", "overrides") else ""
    if layer.built_in:
        return Setting(label)
    location = place.locate()
    return Setting(label, location.file, location.line)


def _commented_lines(section: Section, indent: str) -> Iterator[str]:
    for path, text in _lines(section.values, (), indent):
        setting = section.setting_of(path) if path else None
        yield f"{text:<{_COMMENT_COLUMN}} # {setting}" if setting else text


def _lines(values: dict[Any, Any], path: DataPath, indent: str) -> Iterator[tuple[DataPath, str]]:
    """Yield each line after its path, which is empty unless the line holds a value."""
    for key, value in values.items():
        lead = f"{indent}-" if isinstance(key, int) else f"{indent}{scalar(key)}:"
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            yield (*path, key), lead
            yield from (((), f"{indent}  - {flow(item)}") for item in value)
        elif isinstance(value, dict) and value and not isinstance(key, int):
            yield (), lead
            yield from _lines(value, (*path, key), indent + "  ")
        else:
            yield (*path, key), f"{lead} {flow(value)}"
