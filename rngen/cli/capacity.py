"""`rngen capacity`."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from rngen.cli.options import PATH, kube_version_option, root_option
from rngen.diagnostics.finding import InputError, Location, error
from rngen.diagnostics.paths import Json
from rngen.diagnostics.text import printable
from rngen.diagnostics.wording import listed, trimmed
from rngen.kube.budgets import format_charge
from rngen.kube.capacity import LEVELS, capacity_of
from rngen.kube.durations import format_duration
from rngen.kube.quantities import format_cpu, format_memory, is_bytes
from rngen.load import Options, load_valid

Row = list[str]
_count: Callable[[int], str] = "{:,}".format
_AMOUNTS = {"pods": _count, "cpuMillicores": format_cpu, "memoryBytes": format_memory}
_UNITS: dict[str | None, Callable[[Any], str]] = {"millicores": format_cpu, "bytes": format_memory}


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text", help="How to print the sums.")
@kube_version_option
@root_option
def command(paths: tuple[str, ...], style: str, version: int | None, root: Path | None) -> None:
    """Add up pods, CPU, memory and connections against their budgets, and show when and how fast workloads scale.

    PATH is a profile, a manifest file, a directory, or - for standard input. `rngen check` fails on a budget that is
    exceeded; this command only shows it.

    \b
    Example:
      rngen capacity profiles/pro.yaml
    """
    sets = [{"name": loaded.name} | capacity_of(loaded.index) for loaded in load_valid(paths, Options(version, root))]
    if not any(sums["workloads"] or sums["notCounted"] for sums in sets):
        fix = "give a profile with workloads, or manifests that hold a Deployment, StatefulSet or Rollout"
        raise InputError(error("no-objects", "there is no workload to add up", fix, Location(paths[0])))
    click.echo(json.dumps({"sets": sets}, indent=2) if style == "json" else "\n\n".join(map(_as_text, sets)))


def _as_text(sums: Json) -> str:
    twins = Counter(workload["name"] for workload in sums["workloads"])
    named = [(f"{w['namespace']}/{w['name']}" if twins[w["name"]] > 1 else w["name"], w) for w in sums["workloads"]]
    parts = [
        click.style(printable(sums["name"]), bold=True),
        _table(
            ["Workload", "Pod requests", "Pods min / max / rollout", "CPU", "Memory"],
            [_size(name, workload) for name, workload in [*named, ("Total", sums["total"])]],
        ),
        _table(["Quota", "Limit", "Min", "Min + 1 rollout", "Max", "Rollout", ""], list(map(_quota, sums["quotas"]))),
        _table(
            ["Connections", "Limit", "Min", "Max", "Rollout", ""],
            [row for budget in sums["connections"] for row in _connections(budget)],
        ),
        _table(
            ["Scaling", "Signal", "Target", "Up from", "Down from", "Min to max", "Max to min"],
            [row for name, workload in named if workload["scaling"] for row in _scaling(name, workload["scaling"])],
        ),
        printable(f"Not counted: {listed(sums['notCounted'])}") if sums["notCounted"] else "",
    ]
    return "\n\n".join(filter(None, parts))


def _table(headings: Row, rows: list[Row]) -> str:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    first, *rest = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in [headings, *rows])
    return "\n".join([click.style(first, underline=True), *map(printable, rest)]) if rows else ""


def _size(name: str, sums: Json) -> Row:
    per_pod = [show(sums[key]["perPod"]) for key, show in _AMOUNTS.items() if "perPod" in sums[key]]
    return [
        name,
        ", ".join(per_pod),
        *(" / ".join(show(sums[key][at]) for at in LEVELS) for key, show in _AMOUNTS.items()),
    ]


def _quota(quota: Json) -> Row:
    show = format_memory if is_bytes(quota["name"]) else partial(format_charge, quota["name"])
    amounts = (show(quota[key]) for key in ("limit", "minimum", "minimumWithRollout", "maximum", "rollout"))
    return [quota["name"] + (f" ({quota['quota']})" if quota["quota"] else ""), *amounts, quota["verdict"]]


def _connections(budget: Json) -> Iterator[Row]:
    limit = "-" if budget["limit"] is None else _count(budget["limit"])
    yield [budget["name"], limit, *(_count(budget[level]) for level in LEVELS), budget["verdict"]]
    for user in budget["workloads"]:
        yield [f"  {user['name']}, {user['perPod']} a pod", "", *(_count(user[level]) for level in LEVELS), ""]


def _scaling(name: str, scaling: Json) -> Iterator[Row]:
    up, down = (
        "never" if scaling[key] is None else format_duration(scaling[key]) for key in ("secondsUp", "secondsDown")
    )
    if scaling["startupSeconds"] and scaling["secondsUp"] is not None:
        up += f" + {format_duration(scaling['startupSeconds'])} start"
    first, *rest = [_signal(signal) for signal in scaling["signals"]] or [["-"] * 4]
    yield [name, *first, up, down]
    yield from (["", *signal, "", ""] for signal in rest)


def _signal(signal: Json) -> Row:
    name = signal["name"] + (f" of {signal['container']}" if signal["container"] else "")
    if signal["type"] == "Schedule":
        return [name, f"at least {signal['replicas']} pods", "-", "-"]
    if signal["target"] is None:
        return [name, f"{signal['utilization']}% of no request" if "utilization" in signal else "unknown", "-", "-"]
    show = _UNITS.get(signal["unit"], _decimal)
    if "utilization" in signal:
        target = f"{signal['utilization']}% ({show(signal['target'])})"
    else:
        target = show(signal["target"]) + (" a pod" if signal["targetType"] == "AverageValue" else "")
    if signal["unit"]:
        return [name, target, show(signal["upFrom"]), show(signal["downFrom"])]
    # The ends of the tolerance read better than the values a thousandth beyond them.
    return [name, target, f"over {show(signal['upFrom'] - 0.001)}", f"under {show(signal['downFrom'] + 0.001)}"]


def _decimal(value: float) -> str:
    return trimmed(f"{value:,.3f}")
