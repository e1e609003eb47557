"""`rngen init`."""

import os
import shlex
from pathlib import Path

import click

from rngen.cli.scaffolding import interviewing, template_options, write_and_list


@click.command(
    epilog="""\b
Examples:
  rngen init shop
  rngen init shop --no-input --kubernetes-version 1.34"""
)
@click.argument("directory", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
@template_options("repository")
@click.option("--keep-existing", is_flag=True, help="Leave files that exist as they are, and write the rest.")
def command(
    directory: Path,
    no_input: bool,
    template: Path | None,
    pairs: tuple[str, ...],
    keep_existing: bool,
    **named: str | None,
) -> None:
    """Start a repository of profiles.

    It gets three environments, an example service, a schema for editors, a pre-commit hook and a GitHub workflow.
    No file is ever overwritten.
    """
    from rngen.files.writing import refuse_existing
    from rngen.scaffold.repository import existing_profiles, plan_repository

    with interviewing(named, pairs, no_input=no_input) as interview:
        files = plan_repository(directory, interview, template)
    # Profiles that are there count as one: their globs would take in the example, and deploy it.
    profiles = None if template else existing_profiles(directory)
    paths = list(files)
    if profiles:
        files = {path: file for path, file in files.items() if profiles not in path.parents}
        paths = [profiles, *files]
    kept = [path for path in paths if keep_existing and os.path.lexists(path)]
    files = {path: file for path, file in files.items() if path not in kept}
    new_paths = [path for path in paths if path not in kept]
    refuse_existing(new_paths, "move it away, or write only the other files with --keep-existing")
    write_and_list(files)
    for path in kept:
        click.echo(f"{path}: kept as it is", err=True)
    steps = ["rngen new stateless-web my-service", "rngen check profiles --strict"]
    if directory != Path():
        steps.insert(0, f"cd {shlex.quote(str(directory))}")
    click.echo("\n  ".join(["\nNext:", *steps]), err=True)
    workflow = files.get(directory / ".github/workflows/rngen.yaml")
    if workflow and b'DEFAULT_RNGEN_SOURCE: ""' in workflow.content:
        click.echo("On GitHub, set the repository variable RNGEN_SOURCE to where pip can get rngen.", err=True)
