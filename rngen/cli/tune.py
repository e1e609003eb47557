"""`rngen tune`"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from rngen.cli.options import PATH, load_options, refuse_stdin_twice
from rngen.cli.reporting import print_notes
from rngen.cli.simulate import scenarios_among
from rngen.diagnostics.finding import InputError
from rngen.diagnostics.text import printable
from rngen.diagnostics.wording import listed
from rngen.load import Options, load_valid

if TYPE_CHECKING:
    from rngen.edit.editor import Editor
    from rngen.simulate.tuning.fleet import TuneResult


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option(
    "--scenario",
    "scenario_paths",
    metavar="FILE|DIR...",
    required=True,
    multiple=True,
    type=PATH,
    help="The loads to meet: scenarios, or the directory that `rngen record` wrote.",
)
@click.option("-w", "--workload", metavar="NAME", help="Wins over a file's `workload`, and chooses from a directory.")
@click.option("--write", is_flag=True, help="Put the settings into the environment's file, or the manifests.")
@click.option("--confirm", is_flag=True, help="Write although another environment extends this one and changes too.")
@click.option(
    "--accept",
    "accepted",
    multiple=True,
    type=click.Choice(["autoscaler", "schedule"]),
    help="Take the proposals of this kind. Can be repeated.",
)
@click.option(
    "--format", "output", type=click.Choice(["text", "markdown", "json"]), default="text", help="Default: text."
)
@click.option(
    "--headroom",
    metavar="PERCENT",
    type=click.IntRange(0, 1000),
    default=10,
    help="The settings must also pass with this much more load. Default: 10.",
)
@click.option(
    "--effort", metavar="N", type=click.IntRange(1, 100), default=1, help="Multiplies the cap on work. Default: 1."
)
@load_options
def command(
    paths: Sequence[str],
    scenario_paths: Sequence[str],
    workload: str | None,
    write: bool,
    confirm: bool,
    accepted: Sequence[str],
    output: str,
    headroom: int,
    effort: int,
    options: Options,
) -> None:
    """Find the cheapest safe requests and autoscaler settings of every workload that has a scenario.

    They meet what the scenario expects or, where it expects nothing, serve its load no worse than today.

    \b
    Examples:
      rngen tune profiles/pro.yaml --scenario history --write --format markdown
      rngen tune profiles/pro.yaml --scenario profiles/scenarios/holiday-rush.yaml
    """
    from rngen.edit.editor import Editor
    from rngen.simulate.tuning.fleet import TuneResult, tune_all
    from rngen.simulate.tuning.jobs import jobs_of
    from rngen.simulate.tuning.tuner import Preferences

    refuse_stdin_twice(*paths, *scenario_paths)
    further = scenarios_among(paths)
    with ExitStack() as stack:
        editor = stack.enter_context(Editor(paths, options)) if write else None
        sets = load_valid(paths, options)
        jobs, unmatched = jobs_of(sets, [*scenario_paths, *further], workload, options.root)
        preferences = Preferences(headroom / 100, effort, accepted)
        tuning = TuneResult(tune_all(sets, jobs, preferences, options.root, editor, _say), unmatched)
        if editor:
            _write(editor, tuning, confirmed=confirm)
    _print_report(tuning, output, headroom)

    errors = [finding for environment in tuning.environments for finding in environment.errors]
    if tuning.findings:
        raise InputError(*tuning.findings)
    if errors:
        print_notes(["`rngen check` fails on these, which the tuned settings do not fix."])
        raise InputError(*errors)


def _write(editor: "Editor", tuning: "TuneResult", *, confirmed: bool) -> None:
    from rngen.simulate.tuning.environment import add_edits

    editor.discard()
    for environment in tuning.environments:
        add_edits(editor, environment.loaded, environment.profile_edits, environment.object_edits)
    written = editor.write(confirmed=confirmed)
    if written.sources:
        _say(f"Wrote {listed(source.name for source in written.sources.values())}.")
    if written.effects.also_changed:
        _say(f"This also changes {listed(written.effects.also_changed)}.")


def _print_report(tuning: "TuneResult", output: str, headroom: int) -> None:
    from rngen.cli.tune_output import print_text
    from rngen.simulate.report.survey_tables import grouped_notes
    from rngen.simulate.tuning.formats import as_json, as_markdown, price_notes

    if output == "json":
        click.echo(as_json(tuning), nl=False)
        return
    if output == "markdown":
        click.echo(as_markdown(tuning), nl=False)
    else:
        print_text(tuning, headroom)
        print_notes(price_notes(tuning))
    print_notes(grouped_notes((one.workload, note) for one in tuning.recommendations for note in one.assumptions))


def _say(text: str) -> None:
    """Print a line of progress. A live display needs a thread, which would keep the workloads from being forked."""
    click.echo(printable(text), err=True)
