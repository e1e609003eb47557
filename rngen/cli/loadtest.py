"""`rngen loadtest`"""

from collections.abc import Sequence

import click

from rngen.cli.options import PATH, load_options, refuse_stdin_twice
from rngen.cli.reporting import print_notes
from rngen.cli.simulate import SCENARIO, workload_option
from rngen.diagnostics.validation import BadValueError
from rngen.kube.durations import parse_duration
from rngen.load import Options, load_valid

_SHORTEST_PEAK_SECONDS = 60


def _seconds(ctx: click.Context, param: click.Parameter, written: str | None) -> int | None:
    if written is None:
        return None
    try:
        seconds = parse_duration(written)
    except ValueError:
        seconds = 0
    if seconds < _SHORTEST_PEAK_SECONDS:
        raise click.BadParameter("write a duration of a minute or more, such as 30m")
    return seconds


def _cpu_time(ctx: click.Context, param: click.Parameter, written: str | None) -> float | None:
    from rngen.simulate.scenario.values import cpu_time

    try:
        return None if written is None else cpu_time(written)
    except BadValueError:
        raise click.BadParameter("write a CPU time with its unit, such as 5ms") from None


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option(
    "--scenario", "scenario_path", required=True, type=SCENARIO, help="A load in requests per second, or in CPU."
)
@workload_option
@click.option("--peak", metavar="DURATION", callback=_seconds, help="Take only this long around the highest load.")
@click.option("--cpu-per-request", metavar="TIME", callback=_cpu_time, help="Turns a load in CPU into requests.")
@load_options
def command(
    paths: Sequence[str],
    scenario_path: str,
    workload: str | None,
    peak: int | None,
    cpu_per_request: float | None,
    options: Options,
) -> None:
    """Write a scenario as a k6 script, to compare the simulation with pre-production. It sends nothing itself.

    \b
    Example:
      rngen loadtest profiles/pre.yaml --scenario profiles/scenarios/holiday-rush.yaml > rush.js
      k6 run -e TARGET_URL=https://pre.example.com/search rush.js
    """
    from rngen.cli.simulation_output import simulated_decisions
    from rngen.simulate.engine.setup import set_up
    from rngen.simulate.engine.target import target_of_scenario
    from rngen.simulate.loadtest import around_the_peak, in_requests, k6_script
    from rngen.simulate.scenario.loading import read_scenario

    refuse_stdin_twice(*paths, scenario_path)
    scenario = in_requests(read_scenario(scenario_path, options.root), cpu_per_request)
    target = target_of_scenario(load_valid(paths, options), scenario, workload)
    setup = set_up(target, scenario)
    if peak:
        setup = around_the_peak(setup, peak)
    click.echo(k6_script(setup, simulated_decisions(setup)), nl=False)
    print_notes(setup.notes)
