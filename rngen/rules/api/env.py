"""Environment variables and credentials."""

import re
from collections.abc import Iterator

from rngen.diagnostics.finding import Severity
from rngen.diagnostics.paths import DataPath, Json
from rngen.diagnostics.wording import described
from rngen.kube.credentials import is_credential
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.problem import Problem
from rngen.kube.workloads import Container
from rngen.rules.api.choices import not_exactly_one
from rngen.rules.registry import Outcomes, Unjudged, rule

_VALUE_SOURCES = ("secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef")
_BULK_SOURCES = ("configMapRef", "secretRef")
_REFERENCE = re.compile(r"\$\$|\$\(([^()$]+)\)")
_FLAG = re.compile(r"-[\w.-]+")
_EXPOSED = "Anyone who can read the repository, its history or the object has it."


@rule("env-sources", Severity.ERROR, Container)
def env_sources(container: Container, index: Index) -> Outcomes:
    """A variable has both a value and a source, or does not have exactly one source.

    It often comes from a patch that adds `valueFrom` to a variable that already has a `value`.

    Bad:
        container: {env: [{name: NODE, value: unknown, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}

    Good:
        container: {env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}
    """
    manifest = container.manifest
    for position, variable in enumerate(container.data.get("env", ())):
        if "valueFrom" in variable and (variable.get("value") or len(variable["valueFrom"]) != 1):
            path, subject = (*container.path, "env", position), f"`{variable.get('name')}` of {container}"
            if variable.get("value"):
                problem = not_exactly_one(manifest, path, variable, ("valueFrom", "value"), subject)
                yield problem._replace(is_private=True)
            else:
                yield not_exactly_one(manifest, (*path, "valueFrom"), variable["valueFrom"], _VALUE_SOURCES, subject)
    for position, source in enumerate(container.data.get("envFrom", ())):
        if ("configMapRef" in source) == ("secretRef" in source):
            path = (*container.path, "envFrom", position)
            yield not_exactly_one(manifest, path, source, _BULK_SOURCES, f"an `envFrom` entry of {container}")


@rule("env-order", Severity.WARNING, Container)
def env_order(container: Container, index: Index) -> Outcomes:
    """A `$(VAR)` refers to a variable that is defined later.

    Only earlier entries are expanded, so the process gets the text `$(VAR)` itself. `$$(VAR)` says that this is meant.

    Bad:
        container: {env: [{name: URL, value: "http://$(HOST)/"}, {name: HOST, value: db}]}

    Good:
        container: {env: [{name: HOST, value: db}, {name: URL, value: "http://$(HOST)/"}]}
    """
    env, first = container.data.get("env", ()), None
    for position, variable in enumerate(env):
        if "$(" not in variable.get("value", ""):
            continue
        first = first or {other.get("name"): at for at, other in reversed(list(enumerate(env)))}
        for name in dict.fromkeys(filter(None, _REFERENCE.findall(variable["value"]))):
            if first.get(name, -1) <= position:
                continue
            if "envFrom" in container.data:
                yield Unjudged(str(container.manifest), "`envFrom` may define a `$(VAR)` that `env` defines too late")
                continue
            own, path = variable.get("name"), (*container.path, "env", position, "value")
            message = f"`{own}` of {container} uses `$({name})`, which is defined after it"
            why = f"Only earlier variables are expanded, so the process gets `$({name})` as it stands."
            is_private = is_credential(own or "", variable["value"])
            yield Problem(container.manifest, path, message, why, f"move `{name}` above `{own}`", is_private=is_private)


@rule("literal-credential", Severity.WARNING, Index)
def literal_credential(index: Index, _: Index) -> Outcomes:
    """A password, token or key is written out in a manifest.

    The rule reads environment variables, arguments, ConfigMap entries and KEDA trigger metadata. It goes by names such
    as `DB_PASSWORD`, and by passwords in URLs, options and connection strings. Paths, switches, references and names
    such as `TLS_SECRET_NAME` pass. The value is never printed.

    Bad:
        container: {env: [{name: DB_PASSWORD, value: correct-horse}]}

    Good:
        container: {env: [{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: shop, key: password}}}]}
    """
    for workload in index.workloads.values():
        for container in workload.containers:
            yield from _in_container(container)
    for manifest in index.authored_of("ConfigMap"):
        yield from _in_map(manifest, ("data",), manifest.data.get("data", {}), "move it to a Secret")
    for manifest in index.authored_of("ScaledObject"):
        for position, trigger in enumerate(manifest.spec.get("triggers", ())):
            path = ("spec", "triggers", position, "metadata")
            advice = "move it to a Secret, and give it to the trigger through a TriggerAuthentication"
            yield from _in_map(manifest, path, trigger.get("metadata", {}), advice)


def _in_container(container: Container) -> Iterator[Problem]:
    for position, variable in enumerate(container.data.get("env", ())):
        if "value" in variable and is_credential(name := variable.get("name", ""), variable["value"]):
            advice = "move it to a Secret, and read it with `secretKeyRef`"
            yield _exposed(container.manifest, (*container.path, "env", position, "value"), name, container, advice)
    for field in ("command", "args"):
        arguments = container.data.get(field, ())
        for position, argument in enumerate(arguments):
            flag, value = _as_option(argument, arguments[position - 1] if position else "")
            if is_credential(flag, value):
                advice = "read it into a variable with `secretKeyRef`, and pass that as `$(NAME)`"
                yield _exposed(container.manifest, (*container.path, field, position), flag or field, container, advice)


def _as_option(argument: str, previous: str) -> tuple[str, str]:
    """The flag and value of `--password=VALUE` or `--password VALUE`. Any other argument has no flag."""
    flag, _, value = argument.partition("=")
    if _FLAG.fullmatch(flag):
        return flag, value
    # Other flags that stand alone are often switches, or take the name of a Secret.
    return previous if previous.endswith("password") and _FLAG.fullmatch(previous) else "", argument


def _in_map(manifest: Manifest, path: DataPath, entries: Json, advice: str) -> Iterator[Problem]:
    for name, value in entries.items():
        if "\n" not in value and is_credential(name, value):
            yield _exposed(manifest, (*path, name), name, manifest, advice)


def _exposed(manifest: Manifest, path: DataPath, name: str, owner: object, advice: str) -> Problem:
    message = f"{described(name)} of {owner} holds a credential as plain text"
    return Problem(manifest, path, message, _EXPOSED, f"{advice}; then change the credential", is_private=True)
