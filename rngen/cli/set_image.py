"""`rngen set-image`."""

from pathlib import Path

import click

from rngen.adopt.images.references import Reference, parse_reference
from rngen.cli.options import root_option
from rngen.diagnostics.text import printable


def _assignments(ctx: click.Context, param: click.Parameter, written: tuple[str, ...]) -> list[tuple[str, Reference]]:
    wanted: dict[str, Reference] = {}
    for assignment in written:
        target, equals, text = assignment.partition("=")
        try:
            if not target or not equals:
                raise ValueError(f"`{assignment}` is not NAME=REF")
            reference = parse_reference(text.strip())
            if wanted.setdefault(target, reference) != reference:
                raise ValueError(f"`{target}` is given two images")
        except ValueError as problem:
            raise click.BadParameter(printable(str(problem))) from None
    return list(wanted.items())


@click.command(
    "set-image",
    epilog="""\b
Examples:
  rngen set-image profiles/pro.yaml api=registry.example.com/shop/api:2.5.0
  rngen set-image profiles/pro.yaml api=:2.5.0 api/exporter=:1.3.0
  rngen set-image profiles/pro.yaml "api=@$DIGEST\"""",
)
@click.argument("profile", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("wanted", metavar="NAME=REF...", nargs=-1, required=True, callback=_assignments)
@root_option
def command(profile: Path, wanted: list[tuple[str, Reference]], root: Path | None) -> None:
    """Set a workload's image in this file alone, adding it if it was inherited. The rest of the file keeps its bytes.

    NAME is a workload, or WORKLOAD/CONTAINER for a sidecar, init container or job. REF is a whole reference, or :TAG or
    @DIGEST for another version of the same image.
    """
    from rngen.adopt.images.setting import set_images

    for target, old, new in set_images(profile, wanted, root):
        click.echo(printable(f"{target}: {new} already" if old == new else f"{target}: {old or 'no image'} -> {new}"))
