"""`rngen rehearse`."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from rngen.checks.engine import for_report
from rngen.checks.explain import describe
from rngen.checks.rehearsal.observations import Rehearsal
from rngen.cli.finding_options import exit_if_failed, format_option, strict_option
from rngen.cli.options import load_options
from rngen.cli.reporting import print_notes
from rngen.cli.terminal import progress
from rngen.diagnostics.finding import Finding, Skipped, has_errors
from rngen.diagnostics.formats import FORMATS, Report
from rngen.diagnostics.text import printable, tally
from rngen.diagnostics.wording import counted
from rngen.kube.quantities import format_memory
from rngen.kube.workload_names import workload_name
from rngen.load import Options, load_profile
from rngen.rehearse.engine import ENGINES, find_engine
from rngen.rehearse.env_file import EnvFile
from rngen.rehearse.fixing import Fixed, Fixer, described
from rngen.rehearse.interrupts import exit_on_signal
from rngen.rehearse.rehearsal import Setup
from rngen.rehearse.session import check_rehearsals, choose_workloads, rehearse_all, unused_variables

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _url_path(ctx: click.Context, param: click.Parameter, path: str | None) -> str | None:
    if path is not None and not re.fullmatch(r"/\S*", path):
        raise click.BadParameter("give a path in the container's server, such as /api/products")
    return path


@click.command()
@click.argument("profile", type=_FILE)
@click.argument("workload", required=False)
@click.option("--engine", type=click.Choice(ENGINES), help="Default: the first of the two that works.")
@click.option("--image", metavar="REF", help="Run this local image in place of the profile's.")
@click.option("--env-file", type=_FILE, help="NAME=value lines for secrets, and for variables that differ here.")
@click.option("--path", "load_path", metavar="PATH", callback=_url_path, help="Measure the CPU time of a GET of this.")
@click.option("--write", is_flag=True, help="Make the fixes in PROFILE, and try again until it passes.")
@click.option("--confirm", is_flag=True, help="Write although another environment extends this one and changes too.")
@format_option
@strict_option
@load_options
def command(
    profile: Path,
    workload: str | None,
    engine: str | None,
    image: str | None,
    env_file: Path | None,
    load_path: str | None,
    write: bool,
    confirm: bool,
    style: str,
    strict: bool,
    options: Options,
) -> None:
    """Run an image as its pod would be run, and find what would go wrong.

    Starts the main container with your own docker or podman, probes it and stops it as the kubelet does. Without
    WORKLOAD, it takes each one that keeps running. No image is pulled. Exits with 1 on an error.

    \b
    Examples:
      rngen rehearse profiles/dev.yaml api --image api:local --write
      rngen rehearse profiles/pro.yaml api --env-file .env --path /products --strict
    """
    objects = load_profile(profile, options)
    if has_errors(objects.findings):
        _report(objects.findings, [], style, "nothing was run", strict=strict)
    if (image or load_path) and len(choose_workloads(objects.index, workload)) > 1:
        raise click.UsageError("the profile has several workloads; name the one that --image or --path is for")
    secrets = EnvFile.read(env_file) if env_file else EnvFile()
    with exit_on_signal(), tempfile.TemporaryDirectory(prefix="rngen-") as directory, progress() as show:
        setup = Setup(find_engine(engine, Path(directory).resolve()), secrets, image, load_path, show)
        outcome = Fixed(objects, rehearse_all(objects, workload, setup))
        if write:
            outcome = Fixer(profile, options, setup, confirm).fix(objects, outcome.rehearsals)

    for edit in outcome.written:
        click.echo(printable(f"Wrote to {profile}: {described(edit)}"), err=True)
    print_notes(_notes_on(outcome))
    for seen in outcome.rehearsals:
        name = workload_name(outcome.objects.index, seen.workload)
        click.echo(printable(f"{name}: {_figures(seen)}."), err=True)
    result = check_rehearsals(outcome.objects, outcome.rehearsals)
    findings = for_report([*result.findings, *outcome.refusals])
    scope = f"{counted(len(outcome.rehearsals), 'workload')} rehearsed"
    _report(findings, [*result.skipped, *unused_variables(setup)], style, scope, strict=strict)


def _notes_on(fixed: Fixed) -> Iterator[str]:
    """Yield what is left for the user to do about the edits that were written."""
    if any(edit.path[-1] == "emptyDir" for edit in fixed.written):
        yield "An `emptyDir` is lost with its pod. Data that has to last needs a claim in its place."
    profile = fixed.objects.profile
    assert profile is not None
    for name in sorted(profile.workload_names & {str(edit.path[1]) for edit in fixed.written}):
        defined_in = next(layer for layer in profile.workload(name).layers if layer.is_own).document
        if defined_in is not profile.files[-1].document:
            shared_file = defined_in.source.name
            yield f"Other environments do not get these lines. Where they run this image, move them to {shared_file}."


def _report(findings: Sequence[Finding], skipped: Sequence[Skipped], style: str, scope: str, *, strict: bool) -> None:
    click.echo(FORMATS[style](Report(findings, skipped, describe)), nl=False)
    click.echo(f"{tally(findings)}; {scope}.", err=True)
    exit_if_failed(findings, strict=strict)


def _figures(seen: Rehearsal) -> str:
    """Return what was measured, in one line."""
    if seen.start and seen.exit and not seen.has_crashed:
        return f"completed in {seen.start.seconds:.1f} s"
    if not seen.start or not seen.start.is_ready:
        return "does not stay up" if seen.exit else "never Ready"
    figures = [f"Ready in {seen.start.seconds:.1f} s"]
    if seen.idle_bytes:
        figures.append(f"{format_memory(seen.idle_bytes)} when idle")
    if seen.stop and seen.stop.exit:
        figures.append(f"stopped in {seen.stop.seconds:.1f} s")
    return ", ".join(figures)
