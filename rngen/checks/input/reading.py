"""Pages for the faults that are found while files are read and rendered."""

from functools import partial

from rngen.checks.registry import Category, Stage, page
from rngen.diagnostics.finding import Severity

_error = partial(page, severity=Severity.ERROR, category=Category.INPUT, stage=Stage.READING)

_error(
    "encoding",
    text="""A file is not text that rngen can read.

    UTF-8, UTF-16 and UTF-32 are read, with or without a byte order mark. Save any other encoding as UTF-8.
    """,
)
_error(
    "yaml-syntax",
    text="""A file is not valid YAML or JSON.

    The usual causes are a tab in the indentation, and text that needs quotes because it holds `: ` or starts with `{`,
    `[`, `*` or `!`. A Helm chart's templates are not YAML: check the output of `helm template`.

    In manifests, valid YAML that kubectl cannot read counts too, such as an unquoted `?` inside `{}`.
    """,
)
_error(
    "duplicate-key",
    text="""A map has the same key twice.

    Most parsers keep the last and drop the other without a word. Two objects with no `---` between them look like this
    too.
    """,
)
_error(
    "limit",
    text="""The input is past one of rngen's limits.

    There are limits on file size, nesting, alias expansion and the depth of `extends`, each well above real use.
    """,
)
_error(
    "not-an-object",
    text="""A document among manifests is not a Kubernetes object.

    Every object needs an `apiVersion`, a `kind` and `metadata`, and its name and namespace must be text.
    """,
)
_error(
    "no-objects",
    text="""There was nothing to check.

    A wrong path or a failed `helm template` in a pipe would otherwise pass every time.
    """,
)
_error(
    "unknown-key",
    text="""A profile, a scenario or `.rngen.yaml` has a key that means nothing there.

    It is usually misspelt, or indented under the wrong parent. `rngen schema` gives an editor the keys of a profile.
    """,
)
_error(
    "bad-value",
    text="""A value in one of rngen's files has the wrong type or is out of range.

    The message says what was expected. `rngen show` tells which layer set a value.
    """,
)
_error(
    "missing-value",
    text="""A profile or scenario lacks a value that has no default.

    Any layer may give it. A `null` in a stronger layer deletes it again.
    """,
)
_error(
    "missing-file",
    text="""A profile names a file that is not there, or a pattern that matches none.

    Paths are relative to the file that holds them. An empty pattern is an error because output without its workloads
    would make a GitOps controller delete them.
    """,
)
_error(
    "outside-root",
    text="""A profile names a file outside the root.

    The root is the enclosing git work tree, else the profile's directory, or `--root`. Links are followed first, and
    `.git` counts as outside. So a profile from a pull request cannot copy a CI machine's files into its output.
    """,
)
_error(
    "extends-cycle",
    text="""Files or archetypes extend each other in a circle.

    Move what they share into a third that both extend.
    """,
)
_error(
    "secret-value",
    text="""A profile holds the values of a Secret.

    Profiles and their output are meant to be committed. Create the Secret another way, and refer to it by name.
    """,
)
_error(
    "ignored-file",
    text="""A config file is one that git ignores.

    Such a file, like `.env`, is usually private, and rendering would copy it into output that is committed. Nor would
    another checkout render the same. Put it in a Secret or, if it is not private, track it with `git add --force`.
    Where git cannot be asked, this is a note.
    """,
)
_error(
    "output-directory",
    text="""`render -o` would replace a file that is not its own.

    rngen replaces and removes only the files that it wrote for the same profile, which `.rngen-index` lists.
    """,
)
page(
    "left-out",
    Severity.WARNING,
    Category.INPUT,
    Stage.READING,
    """A setting was not rendered, because its object has no place for it.

    An HPA's `tolerance` is kept from 1.35. On an older cluster with its feature gate on, add it with `patches`. KEDA's
    settings, such as `fallback`, need a trigger or a schedule. A job's pods get no label that the workload's
    selectors use.
    """,
)
page(
    "archetype-default",
    Severity.WARNING,
    Category.INPUT,
    Stage.READING,
    """An archetype's value stays in force beside one that seems meant to replace it.

    Maps merge by key, so a port or a CPU metric under a new name is one more. Delete the archetype's with `null`, or
    write its value out to say that you want both.
    """,
)
page(
    "claim-before-migration",
    Severity.WARNING,
    Category.INPUT,
    Stage.READING,
    """A workload that waits for a migration mounts a claim that Argo CD applies in an earlier wave.

    Most storage is bound only once a pod needs it, and Argo CD starts no later wave while a claim is pending. So the
    first sync hangs. A claim under the workload's own `objects` is put in the wave of its first pod.
    """,
)
_error(
    "empty-key",
    text="""A key in a profile has no value, where that would delete or change something.

    YAML reads it as `null`. That is seldom meant: more often the lines under the key were commented out, or a comma
    inside `{}` cut an unquoted value in two.
    """,
)
_error(
    "glob-conflict",
    text="""Two files of one `extends` glob define the same thing, or disagree on a setting of the whole profile.

    The file whose name sorts last would win. The usual cause is a copied service file that kept the old workload's
    name, or two service files with different `defaults` or namespaces. A file that is meant to override another says so
    by extending it.
    """,
)
page(
    "newer-kubernetes",
    Severity.NOTE,
    Category.INPUT,
    Stage.READING,
    """The cluster's version is newer than any that this rngen knows.

    The profile is rendered and checked for the newest known version. Fields that came later count as unknown.
    """,
)
_error(
    "template",
    text="""A template failed, or wrote something that is not a Kubernetes object.

    Templates run in a sandbox, and a name that is not defined is an error.
    """,
)
_error(
    "already-exists",
    text="""`init`, `new`, `import` or `record` would replace a file or a workload.

    They overwrite nothing, and write nothing while anything is in the way. `init --keep-existing` writes the rest.
    """,
)
_error(
    "variable",
    text="""A variable cannot be substituted.

    It is not set, variables use each other in a circle, or `${{` starts something other than `${{ NAME }}`. Where the
    text `${{` itself is meant, as in a GitHub workflow, write `$${{`.
    """,
)
page(
    "variable-not-substituted",
    Severity.WARNING,
    Category.INPUT,
    Stage.READING,
    """`${{ NAME }}` stands in a profile that has no `vars`, or a variable lacks its `$`, so it is rendered as it is.

    Substitution is on once any file of the profile has the key `vars`, or `--var` is given. That holds for the built-in
    variables too.
    """,
)
page(
    "layer-not-extended",
    Severity.WARNING,
    Category.INPUT,
    Stage.READING,
    """A file stands under a directory of layers, but no glob matches it.

    `services/*.yaml` matches neither `services/team/api.yaml` nor `services/api.yml`. Such a service reaches no
    environment, and is rendered as one of its own.
    """,
)
page(
    "variable-unused",
    Severity.WARNING,
    Category.INPUT,
    Stage.READING,
    """`--var` sets a variable that no file of the profile sets or uses.

    If its name is misspelt, the variable that was meant keeps the value from the files.
    """,
)
