"""`rngen simulate`"""

import json
import shlex
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import click

from rngen.cli.options import PATH, load_options, refuse_stdin_twice
from rngen.cli.reporting import print_notes
from rngen.diagnostics.finding import InputError
from rngen.diagnostics.wording import described, listed
from rngen.files.writing import write_files
from rngen.inputs import Inputs
from rngen.load import Options, load_valid
from rngen.object_set import ObjectSet

SCENARIO = click.Path(exists=True, dir_okay=False, allow_dash=True)
workload_option = click.option("-w", "--workload", metavar="NAME", help="Wins over the scenario's `workload`.")


def _picture(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg"):
        raise click.BadParameter("the file's name must end in .png or .svg")
    if path and not find_spec("matplotlib"):
        install = shlex.join([sys.executable, "-m", "pip", "install", "matplotlib>=3.9"])
        raise click.UsageError(f"--plot needs matplotlib, which is rngen's `plot` extra. Install it with:\n{install}")
    return path


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option(
    "--scenario",
    "scenario_path",
    type=click.Path(exists=True, allow_dash=True),
    help="The load, or a directory of scenarios. Default: a standard spike.",
)
@workload_option
@click.option("--against", metavar="OTHER", multiple=True, type=PATH, help="Another version, to compare with.")
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text", help="Default: text.")
@click.option(
    "--plot", "picture", type=click.Path(dir_okay=False, path_type=Path), callback=_picture, help="Draw a PNG or SVG."
)
@click.option("--all-decisions", is_flag=True, help="List every decision, not only those around the worst moments.")
@click.option("--print-spike", is_flag=True, help="Print the standard spike as a scenario to start from, and stop.")
@load_options
def command(
    paths: Sequence[str],
    scenario_path: str | None,
    workload: str | None,
    against: Sequence[str],
    output: str,
    picture: Path | None,
    all_decisions: bool,
    print_spike: bool,
    options: Options,
) -> None:
    """Show how a workload will scale under a load. Exits 1 if it misses what the scenario expects.

    \b
    Examples:
      rngen simulate profiles/pro.yaml --workload api-reserves
      rngen simulate profiles/pro.yaml --scenario profiles/scenarios/holiday-rush.yaml --plot rush.png
      rngen simulate profiles/pro.yaml --scenario history
      helm template ./chart | rngen simulate - --scenario rush.yaml --against deployed.yaml
    """
    from rngen.capacity.cost import describe_prices
    from rngen.cli.simulation_output import print_runs
    from rngen.simulate.engine.setup import set_up
    from rngen.simulate.engine.simulation import Run
    from rngen.simulate.engine.target import autoscaled_names, counterpart, find_target, target_of_scenario
    from rngen.simulate.report.json_format import as_json
    from rngen.simulate.scenario.loading import read_scenario
    from rngen.simulate.scenario.spike import spike_text, standard_spike

    refuse_stdin_twice(*paths, scenario_path, *against)
    sets = load_valid(paths, options, every_workload=False)
    _refuse_scenario_as_path(paths, sets)
    if scenario_path and Path(scenario_path).is_dir() and not print_spike:
        if workload or picture or all_decisions:
            raise click.UsageError("--workload, --plot and --all-decisions take one scenario, not a directory.")
        _simulate_all(scenario_path, sets, against, output, options)
        return
    if scenario_path and not print_spike:
        scenario = read_scenario(scenario_path, options.root)
        target = target_of_scenario(sets, scenario, workload)
    else:
        names = [workload] if workload else autoscaled_names(sets)
        target = find_target(sets, next(iter(names), None))
        if len(names) > 1:
            others = listed(map(described, names[1:]), "or")
            print_notes([f"This is the first workload. `--workload` chooses {others}."])
        if print_spike:
            click.echo(spike_text(target), nl=False)
            return
        scenario = standard_spike(target)

    runs = [Run.start(paths[0], set_up(target, scenario))]
    if against:
        other = counterpart(load_valid(against, options), target)
        runs.append(Run.start(against[0], set_up(other, scenario._replace(is_strict=False))))
    if picture:
        from rngen.simulate.report.plot import plot

        runs = [run._replace(steps=list(run.steps)) for run in runs]
        write_files({picture: plot(runs, picture.suffix[1:].lower())})

    if output == "json":
        for piece in as_json(runs):
            click.echo(piece, nl=False, color=True)  # there is no colour to look for and strip
        click.echo()
    else:
        print_runs(runs, all_decisions=all_decisions)
        print_notes([describe_prices(target.prices)])
    print_notes(note for run in runs for note in run.setup.notes)
    if not scenario_path:
        print_notes(["`--print-spike` prints this load as a scenario file, to change and pass as `--scenario`."])
    missed = scenario.missed(runs[0].simulation.summary())
    if missed:
        raise InputError(*missed)


def _refuse_scenario_as_path(paths: Sequence[str], sets: Sequence[ObjectSet]) -> None:
    if len(paths) == 1 and sets[0].index.manifests:
        return
    misplaced = scenarios_among(paths)
    if misplaced:
        raise click.UsageError(f"{misplaced[0]} is a scenario. Give one after --scenario, and the workload as PATH.")


def _simulate_all(
    directory: str, sets: Sequence[ObjectSet], against: Sequence[str], output: str, options: Options
) -> None:
    """Run every scenario of a directory, and print a row for each."""
    from rngen.capacity.cost import describe_prices, prices_of
    from rngen.cli.simulation_output import print_survey
    from rngen.simulate.report.json_format import survey_json
    from rngen.simulate.report.survey_tables import survey_notes
    from rngen.simulate.scenario.directory import scenario_paths
    from rngen.simulate.survey import survey

    others = load_valid(against, options) if against else []
    result = survey(scenario_paths(directory), options.root, sets, others)
    if output == "json":
        click.echo(json.dumps(survey_json(result), indent=2))
    elif result.outcomes:
        print_survey(result.outcomes)
        print_notes(describe_prices(prices_of(loaded.index)) for loaded in sets)
    print_notes(survey_notes(result))
    if result.findings:
        raise InputError(*result.findings)


def scenarios_among(paths: Sequence[str]) -> list[str]:
    """Return the paths that hold neither a profile nor manifests. In `--scenario A B`, B arrives as a PATH."""
    files = [(path, Inputs([path])) for path in paths if Path(path).is_file() and Path(path).stat().st_size]
    return [path for path, read in files if not (read.profiles or read.manifests or read.findings or read.skipped)]
