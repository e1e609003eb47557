"""`rngen import`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rngen.cli.options import PATH, kube_version_option
from rngen.cli.terminal import print_table, progress
from rngen.diagnostics.text import printable
from rngen.diagnostics.wording import counted
from rngen.files.reading import STDIN
from rngen.files.writing import refuse_existing, write_files

if TYPE_CHECKING:
    from rngen.importer.importer import Import

_NAMED_PATH = re.compile(r"([\w.-]+)=(.+)", re.DOTALL)
_ENVIRONMENT = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
_UNNAMED = "pro"


@click.command(
    "import",
    epilog="""\b
Examples:
  rngen import dev=k8s/dev pre=k8s/pre pro=k8s/pro -o profiles/
  helm template shop ./chart | rngen import - -n shop -o profiles/pro.yaml
  kubectl get deploy,svc,hpa,pdb -n shop -o yaml --show-managed-fields | rngen import pro=- -o profiles/""",
)
@click.argument("arguments", metavar="[ENV=]PATH...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="DIR/|FILE",
    required=True,
    help="The directory for a repository of profiles, or one profile to write, or - for standard output.",
)
@click.option("-n", "--namespace", help="Take only the objects of this namespace, and those that name none.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists. Nothing in DIR is ever replaced.")
@click.option("--keep-credentials", is_flag=True, help="Copy passwords and tokens in plain text, instead of stopping.")
@kube_version_option
def command(
    arguments: tuple[str, ...],
    output: str,
    namespace: str | None,
    version: int | None,
    *,
    force: bool,
    keep_credentials: bool,
) -> None:
    """Turn manifests into profiles that render the same objects, so that applying them rolls no pod.

    PATH is a manifest file, a directory, or - for standard input. ENV names its environment; the default is `pro`.
    Every environment is rendered and compared with its input before anything is written. Secrets are left out, a
    credential in plain text stops it, and faults are kept and waived.
    """
    from rngen.importer.importer import Choices, Import
    from rngen.scaffold.environments import SERVICES

    target = Path(output)
    is_directory = output != STDIN and (output.endswith(("/", os.sep)) or target.is_dir())
    environments = _environments(arguments)
    if is_directory:
        refuse_existing([target / f"{name}.yaml" for name in environments], "import into an empty directory")
    elif len(environments) > 1:
        raise click.UsageError("several environments need a directory, as in `-o profiles/`")
    elif output != STDIN and not force:
        refuse_existing([target], "name another file, or replace it with --force")

    is_service = not is_directory and target.resolve().parent.name == SERVICES.name
    with progress() as show_progress:
        imported = Import(show_progress if is_directory else lambda text: show_progress(text, is_milestone=False))
        for name, paths in environments.items():
            imported.add(name, paths, Choices(namespace, version, keep_credentials))
        if is_directory:
            files = {target / path: text for path, text in imported.repository().items()}
        else:
            files = {target: imported.service() if is_service else imported.profile()}

    if is_directory:
        _refuse_neighbours(target, list(files))
    if output == STDIN:
        click.echo(files[target], nl=False)
    else:
        write_files({path.resolve(): text.encode() for path, text in files.items()})
    _report(imported, "The profile" if output == STDIN else output, files, is_service=is_service)
    rows = [[name, f"{archetype}: {why}"] for name, (archetype, why) in imported.closest_archetypes().items()]
    if rows:
        click.echo(err=True)
        print_table(["Workload", "Closest archetype"], rows, err=output == STDIN)


def _environments(arguments: tuple[str, ...]) -> dict[str, list[str]]:
    environments: dict[str, list[str]] = {}
    for argument in arguments:
        named = None if os.path.lexists(argument) else _NAMED_PATH.fullmatch(argument)
        name, path = named.groups() if named else ("", argument)
        if name and not _ENVIRONMENT.fullmatch(name):
            raise click.UsageError(f"the environment `{name}` needs a name of lower case letters, digits and `-`")
        environments.setdefault(name, []).append(str(PATH.convert(str(Path(path).expanduser()), None, None)))
    if "" in environments and len(environments) > 1:
        raise click.UsageError(printable(f"name the environment of `{environments[''][0]}` too, as ENV=PATH"))
    if sum(paths.count(STDIN) for paths in environments.values()) > 1:
        raise click.UsageError("standard input can be read only once")
    return {name or _UNNAMED: paths for name, paths in environments.items()}


def _refuse_neighbours(directory: Path, paths: list[Path]) -> None:
    """Raise InputError on a file that would be replaced, or that the new environments' globs would take in."""
    layers = {path.parent for path in paths if path.parent.parent == directory and path.suffix == ".yaml"}
    neighbours = sorted({*paths, *(path for layer in layers for path in layer.glob("*.yaml"))})
    refuse_existing(neighbours, "import into an empty directory, and then move over what you want to keep")


def _report(imported: "Import", target: str, files: dict[Path, str], *, is_service: bool) -> None:
    is_one = len(files) == 1
    if not is_one:
        lines = sum(len(text.splitlines()) for text in files.values())
        click.echo(printable(f"{target} has {counted(lines, 'line')} in {counted(len(files), 'file')}."), err=True)
    said: set[str] = set()
    for name, draft in imported.drafts.items():
        contents = f"{counted(len(draft.workloads), 'workload')} and {counted(draft.raw_count, 'other object')}"
        summary = (
            f"{target if is_one else name} has {contents}. It renders the same {counted(len(draft.objects), 'object')}."
        )
        notes = [note for note in imported.notes[name] if note not in said]
        said.update(notes)
        if is_service and "namespace" in draft.settings:
            namespace = draft.settings["namespace"]
            notes.append(f"A service's file sets no namespace. Its environment needs `namespace: {namespace}`.")
        for line in (summary, *(f"- {note}" for note in notes)):
            click.echo(printable(line), err=True)
