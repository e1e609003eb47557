"""`rngen check`."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from rngen.checks.config import Config, load_config
from rngen.checks.explain import describe
from rngen.checks.registry import Stage, rule_hint
from rngen.checks.report import Occurrence, check_together, merged, occurrences_in
from rngen.cli.finding_options import exit_if_failed, format_option, strict_option
from rngen.cli.options import PATH, load_options
from rngen.cli.reporting import print_layers
from rngen.diagnostics.finding import Finding, InputError, Location, Severity, Skipped, error
from rngen.diagnostics.formats import FORMATS, Report
from rngen.diagnostics.text import tally
from rngen.diagnostics.wording import counted, described, listed
from rngen.kube.schema.validation import has_schema
from rngen.load import Options, load
from rngen.object_set import ObjectSet


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@format_option
@strict_option
@click.option(
    "--baseline",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Report only the findings that are not in FILE.",
)
@click.option("--update-baseline", is_flag=True, help="Write today's findings to the baseline.")
@click.option("--ignore", metavar="RULE", multiple=True, help="Turn a rule off for this run. Can be repeated.")
@click.option("--fix", is_flag=True, help="First make the edits that have one right answer and do no harm.")
@load_options
def command(
    paths: tuple[str, ...],
    style: str,
    strict: bool,
    baseline: Path | None,
    update_baseline: bool,
    ignore: tuple[str, ...],
    fix: bool,
    options: Options,
) -> None:
    """Find autoscaling, probe and disruption faults.

    PATH is a profile, a manifest file, a directory, or - for standard input. Manifests given together are one set, and
    each profile is a set of its own. Exits with 1 on an error.

    \b
    Examples:
      rngen check profiles/ --strict
      helm template shop ./chart | rngen check - --kube-version 1.34
      rngen check k8s/ --baseline .rngen-baseline.yaml --update-baseline
    """
    if update_baseline and baseline is None:
        raise click.UsageError("--update-baseline needs --baseline FILE")
    if baseline and not update_baseline and not baseline.exists():
        raise click.UsageError(f"there is no baseline {baseline}; --update-baseline creates it")
    sets: list[ObjectSet] = []
    skipped: list[Skipped] = []
    try:
        config = _without_ignored(load_config(), ignore)
        if fix:
            from rngen.cli.fixing import fix_and_report

            fix_and_report(paths, options, config)
        sets = load(paths, options._replace(screen_with=list(config.rules.values())))
        results = check_together(sets, config)
        occurrences = occurrences_in(results)
        skipped = [entry for result in results for entry in (*result.skipped, *_unread(result.objects, baseline))]
        if not any(loaded.kinds for loaded in sets) and not occurrences:
            raise InputError(_nothing_to_check(paths))
        if baseline:
            from rngen.cli.baseline import apply_baseline

            occurrences = apply_baseline(baseline, occurrences, paths, config, update=update_baseline)
    except InputError as exc:
        occurrences = [Occurrence(finding, None) for finding in exc.findings]
    profiles = sum(loaded.index.profile is not None for loaded in sets)
    findings = merged(occurrences, profiles)
    click.echo(FORMATS[style](Report(findings, skipped, describe, fold=True)), nl=False)
    print_layers([name for loaded in sets for name in loaded.layers])
    objects = sum(loaded.kinds.total() for loaded in sets)
    scope = f" in {counted(objects, 'object')}" if objects else ""
    origin = f" from {counted(profiles, 'profile')}" if profiles else ""
    click.echo(f"{tally(findings)}{scope}{origin}.", err=True)
    exit_if_failed(findings, strict=strict)


def _without_ignored(config: Config, arguments: Sequence[str]) -> Config:
    names = [name.strip() for argument in arguments for name in argument.split(",")]
    for name in names:
        rule = config.rules.get(name)
        if rule is None:
            message = f"there is no rule {described(name)}; {rule_hint(name, config.rules)}"
            raise click.BadParameter(message, param_hint="--ignore")
        if rule.stage is Stage.READING and rule.severity is Severity.ERROR:
            message = f"after `{name}` objects go unchecked, so correct the file or leave it out"
            raise click.BadParameter(message, param_hint="--ignore")
    return config.without(names)


def _unread(loaded: ObjectSet, baseline: Path | None) -> list[Skipped]:
    """Return the kinds and files that could not be checked in full."""
    kinds = sorted({kind for api_version, kind in loaded.kinds if not has_schema(api_version, kind)})
    files = [name for name in loaded.skipped if not baseline or os.path.realpath(name) != os.path.realpath(baseline)]
    return [
        *(Skipped(kind, "rngen has no full schema for the kind") for kind in kinds),
        *(Skipped(name, "neither a manifest nor a profile") for name in files),
    ]


def _nothing_to_check(paths: Sequence[str]) -> Finding:
    names = ["<stdin>" if path == "-" else path for path in paths]
    fix = "give a profile with workloads, or manifests; if they come through a pipe, see whether that command failed"
    return error("no-objects", f"there is no Kubernetes object in {listed(names, 'or', 3)}", fix, Location(names[0]))
