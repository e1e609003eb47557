"""What stops `import`, and the guard in `render -o`."""

from functools import partial

from rngen.diagnostics.finding import Severity
from rngen.rules.registry import page

_error = partial(page, severity=Severity.ERROR, module=__name__)

_error(
    "replicas-removed",
    text="""`render -o` would remove `replicas` from a workload that the directory holds with one.

    The next apply takes the workload down to one pod, whatever its autoscaler had chosen. Run
    `rngen handover NAME --apply` first, and then render with `--confirm replicas-removed`.
    """,
)
_error(
    "selector-change",
    text="""`render -o` would change the selector of a workload that the directory holds.

    A selector is immutable, so the API server refuses the object, while its Service may already point at pods that do
    not exist. Keep the selector, or move to a workload of a new name. If nothing has been applied yet, render with
    `--confirm selector-change`.
    """,
)
_error(
    "several-namespaces",
    text="""The input of `import` spans namespaces, or has nothing in the one that `-n` names.

    A profile has one namespace. Import each with `-n` into a profile of its own.
    """,
)
_error(
    "not-importable",
    text="""`import` cannot vouch that a profile would render what the cluster runs, and so wrote nothing.

    Where a kustomization changes the manifests, import the output of `kustomize build`. Where no profile can hold an
    object, leave it out of the input, and keep applying it as a manifest.
    """,
)
