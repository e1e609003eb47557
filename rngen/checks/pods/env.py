"""Rules on references in a container's variables and arguments that nothing will fill in."""

import re
from collections.abc import Iterator

from rngen.checks.registry import Category, Outcomes, rule
from rngen.data import DataPath
from rngen.diagnostics.finding import Severity, Skipped
from rngen.kube.index import Index
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container

_REFERENCE = re.compile(r"\$\$|\$\(([^()$]+)\)")
_HELM_ACTION = re.compile(r'\{\{[^{}]{0,100}?(?:\.(?:Values|Release|Chart)\.|\binclude ")[^{}]{1,100}\}\}')


@rule("env-order", Severity.WARNING, Category.PODS, Container)
def env_order(container: Container, index: Index) -> Outcomes:
    """A `$(VAR)` refers to a variable that is defined later.

    Only earlier entries are expanded, so the process gets the text `$(VAR)` itself. `$$(VAR)` says that this is meant.

    Bad:
        container: {env: [{name: URL, value: "http://$(HOST)/"}, {name: HOST, value: db}]}

    Good:
        container: {env: [{name: HOST, value: db}, {name: URL, value: "http://$(HOST)/"}]}
    """
    env = container.data.get("env", ())
    first_positions = None
    for position, variable in enumerate(env):
        if "$(" not in variable.get("value", ""):
            continue
        if first_positions is None:
            first_positions = {other.get("name"): at for at, other in reversed(list(enumerate(env)))}
        for name in dict.fromkeys(filter(None, _REFERENCE.findall(variable["value"]))):
            if first_positions.get(name, -1) <= position:
                continue
            if "envFrom" in container.data:
                yield Skipped(str(container.manifest), "`envFrom` may define a `$(VAR)` that `env` defines too late")
                continue
            own = variable.get("name")
            path = (*container.path, "env", position, "value")
            message = f"`{own}` of {container} uses `$({name})`, which is defined after it"
            why = f"Only earlier variables are expanded, so the process gets `$({name})` as it stands."
            yield Violation(container.manifest, path, message, why, f"move `{name}` above `{own}`")


@rule("helm-syntax", Severity.WARNING, Category.PODS, Container)
def helm_syntax(container: Container, index: Index) -> Outcomes:
    """A variable or an argument holds a piece of a Helm template, which nothing renders.

    In a profile, set the value under `vars` and write `${{ NAME }}`.

    Bad:
        container: {env: [{name: HOST, value: "{{ .Values.host }}"}]}

    Good:
        container: {env: [{name: HOST, value: db}]}
    """
    for position, variable in enumerate(container.data.get("env", ())):
        if "{{" in variable.get("value", ""):
            yield from _helm_action_in(variable["value"], ("env", position, "value"), container)
    for field in ("command", "args"):
        for position, text in enumerate(container.data.get(field, ())):
            yield from _helm_action_in(text, (field, position), container)


def _helm_action_in(text: str, path: DataPath, container: Container) -> Iterator[Violation]:
    action = _HELM_ACTION.search(text)
    if action:
        message = f"{container} gets Helm's `{action[0]}` as it stands"
        why = "Nothing renders it, so the process sees that text in place of a value."
        yield Violation(container.manifest, (*container.path, *path), message, why, "write the value")
