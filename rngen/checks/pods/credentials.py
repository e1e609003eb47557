"""Credentials."""

from collections.abc import Iterator

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath, Json
from rngen.diagnostics.credentials.literal import holds_private_key, is_literal_credential
from rngen.diagnostics.credentials.shapes import FLAG
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import described
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container

_EXPOSED = "Anyone who can read the repository, its history or the object has it."
# Other flags that stand alone are often switches, or take the name of a Secret.
_FLAGS_BEFORE_A_CREDENTIAL = ("password", "requirepass", "masterauth", "api-key")


@rule("private-key", Severity.ERROR, Category.PODS, Index, reach=Reach.WORKLOAD)
def private_key(index: Index, _: Index) -> Outcomes:
    """A config file or another ConfigMap entry holds a private key.

    Rendered output is meant to be committed, and far more people may read a ConfigMap than a Secret. Certificates and
    public keys pass.

    Bad:
        ConfigMap: {data: {tls.key: "-----BEGIN PRIVATE KEY-----\\nMIIE"}}

    Good:
        pod: {volumes: [{name: tls, secret: {secretName: shop-tls}}]}
        container: {volumeMounts: [{name: tls, mountPath: /etc/tls}]}
    """
    for manifest in index.authored_of("ConfigMap"):
        for name, text in manifest.data.get("data", {}).items():
            if holds_private_key(text):
                message = f"{described(name)} of {manifest} holds a private key"
                advice = "put it in a Secret, and mount that as a volume; if it has been committed, replace the key"
                yield Violation(manifest, ("data", name), message, _EXPOSED, advice, is_private=True)


@rule("literal-credential", Severity.WARNING, Category.PODS, Index, reach=Reach.WORKLOAD)
def literal_credential(index: Index, _: Index) -> Outcomes:
    """A password, token or key is written out in a manifest.

    The rule reads environment variables, arguments, config files, ConfigMap entries and KEDA trigger metadata. It goes
    by names such as `DB_PASSWORD`, by passwords in URLs, options and connection strings, and by the prefixes of
    well-known tokens. Paths, switches, references and names such as `TLS_SECRET_NAME` pass. The value is never printed.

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


def _in_container(container: Container) -> Iterator[Violation]:
    for position, variable in enumerate(container.data.get("env", ())):
        if "value" in variable and is_literal_credential(name := variable.get("name", ""), variable["value"]):
            advice = "move it to a Secret, and read it with `secretKeyRef`"
            yield _exposed(container.manifest, (*container.path, "env", position, "value"), name, container, advice)
    for field in ("command", "args"):
        arguments = container.data.get(field, ())
        for position, argument in enumerate(arguments):
            flag, value = _as_option(argument, arguments[position - 1] if position else "")
            if is_literal_credential(flag, value):
                advice = "read it into a variable with `secretKeyRef`, and pass that as `$(NAME)`"
                yield _exposed(container.manifest, (*container.path, field, position), flag or field, container, advice)


def _as_option(argument: str, previous: str) -> tuple[str, str]:
    """The flag and value of `--password=VALUE` or `--password VALUE`. Any other argument has no flag."""
    flag, _, value = argument.partition("=")
    if FLAG.fullmatch(flag):
        return flag, value
    if previous.endswith(_FLAGS_BEFORE_A_CREDENTIAL) and FLAG.fullmatch(previous) and not argument.startswith("-"):
        return previous, argument
    return "", argument


def _in_map(manifest: Manifest, path: DataPath, entries: Json, advice: str) -> Iterator[Violation]:
    for name, value in entries.items():
        if is_literal_credential(name, value) and not (manifest.kind == "ConfigMap" and holds_private_key(value)):
            yield _exposed(manifest, (*path, name), name, manifest, advice)


def _exposed(manifest: Manifest, path: DataPath, name: str, owner: object, advice: str) -> Violation:
    message = f"{described(name)} of {owner} holds a credential as plain text"
    return Violation(manifest, path, message, _EXPOSED, f"{advice}; then change the credential", is_private=True)
