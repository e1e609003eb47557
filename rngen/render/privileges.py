"""Privileges that a container asks for, and that its archetype's hardening would keep it from starting with."""

from collections.abc import Iterator

from rngen.diagnostics.finding import Finding
from rngen.diagnostics.paths import DataPath, dig
from rngen.profile.origin import setter_in_workload
from rngen.render.blueprint import Blueprint, Section

_CONTEXT = "securityContext"
_JOBS = ("jobs", "cronJobs")


def blocked_privileges(blueprint: Blueprint) -> Iterator[Finding]:
    """The hardening is not lifted unasked, as a namespace's Pod Security level may then refuse the pods."""
    values: Section = blueprint.values
    yield from _blocked(blueprint, (), values)
    for field in ("sidecars", "initContainers", *_JOBS):
        for key, container in values.get(field, {}).items():
            yield from _blocked(blueprint, (field, key), container)


def _blocked(blueprint: Blueprint, path: DataPath, container: Section) -> Iterator[Finding]:
    if type(own := container.get(_CONTEXT, {})) is not dict:
        return
    pod_path = (*path, "pod", _CONTEXT) if path and path[0] in _JOBS else ("pod", _CONTEXT)
    user = (*path, _CONTEXT, "runAsUser") if "runAsUser" in own else (*pod_path, "runAsUser")
    if dig(blueprint.values, *user) == 0 and "runAsNonRoot" not in own:
        yield from _conflict(blueprint, user, (*pod_path, "runAsNonRoot"), "false")
    if own.get("privileged") is True:
        asked = (*path, _CONTEXT, "privileged")
        yield from _conflict(blueprint, asked, (*path, _CONTEXT, "allowPrivilegeEscalation"), "true")


def _conflict(blueprint: Blueprint, asked: DataPath, hardening: DataPath, lifted: str) -> Iterator[Finding]:
    setter = setter_in_workload(blueprint.workload, hardening)
    if setter and setter.layer.built_in and dig(blueprint.values, *hardening) is not None:
        message = f"with this `{asked[-1]}`, the archetype's `{hardening[-1]}` lets no pod start"
        fix = f"remove it, or write `{hardening[-1]}: {lifted}` beside it"
        yield from blueprint.refuse(asked, message, fix).findings
