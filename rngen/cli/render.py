"""`rngen render`."""

import sys
from pathlib import Path

import click

from rngen.checks.config import Config, load_config
from rngen.checks.engine import CheckResult
from rngen.checks.report import Occurrence, check_together, merged
from rngen.cli.confirming import confirm_option
from rngen.cli.options import PATH, load_options
from rngen.cli.reporting import FIX_THE_INPUT
from rngen.diagnostics.finding import Finding, Location, error, has_errors
from rngen.diagnostics.text import format_folded, tally
from rngen.diagnostics.wording import counted, suggest
from rngen.files.locking import locked
from rngen.files.reading import STDIN, read_source
from rngen.load import Options, load_directories, load_profiles
from rngen.object_set import ObjectSet
from rngen.render.output import Update, plan_update, refuse_overlaps, rendered_profiles


@click.command(
    epilog="""\b
Examples:
  rngen render profiles/pro.yaml | kubectl apply -f -
  rngen render profiles -o output
  rngen render profiles -o output --check"""
)
@click.argument(
    "profiles",
    metavar="PROFILE...",
    nargs=-1,
    required=True,
    type=PATH,
)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write DIR/ENVIRONMENT/WORKLOAD.yaml instead of a stream, and remove rngen's stale files there.",
)
@click.option("--check", "check_only", is_flag=True, help="Write nothing, and exit 1 if DIR is stale.")
@click.option("--kustomize", is_flag=True, help="Add a kustomization.yaml to each profile's directory.")
@click.option("--only", metavar="NAME", multiple=True, help="Give only this workload. The whole profile is checked.")
@confirm_option
@load_options
def command(
    profiles: tuple[str, ...],
    output: Path | None,
    check_only: bool,
    kustomize: bool,
    only: tuple[str, ...],
    confirm: tuple[str, ...],
    options: Options,
) -> None:
    """Turn profiles into Kubernetes manifests.

    A directory stands for the environments in it, at any depth.

    The rules of `rngen check` run too: warnings are printed, and an error stops the run before anything is written.
    """
    if output is None and (check_only or kustomize):
        flag = "--check" if check_only else "--kustomize"
        raise click.UsageError(f"{flag} needs -o DIR")
    if output and STDIN in profiles:
        raise click.UsageError("with -o, a profile must be a file")
    if output and not check_only:
        # Held from before the profiles are read, or a slow run could write older profiles over a later run's output.
        click.get_current_context().with_resource(locked(output))
    config = load_config()
    by_path = _load(profiles, output, options._replace(screen_with=list(config.rules.values())))
    sets = list(by_path.values())
    _stop_on_errors(sets, config, output)
    known = dict.fromkeys(name for loaded in sets for name in loaded.parts)
    for name in only:
        if name not in known:
            raise click.BadParameter(f"there is no workload `{name}`; {suggest(name, known)}", param_hint="--only")
    if output is None:
        for loaded in sets:
            sys.stdout.writelines(text for name, text in loaded.parts.items() if not only or name in only)
        return
    updates = _plan_updates(by_path, output, kustomize, only)
    if check_only:
        _report_stale(updates)
        return
    updates = [update.with_owner(path) for update, path in zip(updates, by_path, strict=True)]
    if any(update.needs_guard(is_partial=bool(only)) for update in updates):
        from rngen.diff.guard import refuse_harm

        indexes = [loaded.whole_index() for loaded in sets]
        refuse_harm(list(zip(updates, indexes, strict=True)), confirm, is_partial=bool(only))
    for update in updates:
        update.apply()
        click.echo(f"{update.directory}: {_summary(update)}", err=True)


def _load(profiles: tuple[str, ...], output: Path | None, options: Options) -> dict[Path, ObjectSet]:
    paths = list(dict.fromkeys(map(Path, profiles)))
    if not any(path.is_dir() for path in paths):
        sources = {path: read_source(STDIN) if str(path) == STDIN else None for path in paths}
        return dict(zip(paths, load_profiles(sources, options), strict=True))
    if STDIN in profiles:
        raise click.UsageError("give either a directory or `-`")
    # One that has been rendered is an environment, even if another extends it and it has an error now.
    rendered = rendered_profiles(output) if output else set()
    return load_directories(paths, rendered, options)


def _plan_updates(by_path: dict[Path, ObjectSet], output: Path, kustomize: bool, only: tuple[str, ...]) -> list[Update]:
    profiles = {path: loaded.profile for path, loaded in by_path.items() if loaded.profile}
    refuse_overlaps(output, {path: profile.environment for path, profile in profiles.items()})
    return [
        plan_update(
            output / profile.environment, path, profile.root, by_path[path].parts, kustomize=kustomize, only=only
        )
        for path, profile in profiles.items()
    ]


def _stop_on_errors(sets: list[ObjectSet], config: Config, output: Path | None) -> None:
    by_profile = {result.objects.name: _findings(result) for result in check_together(sets, config)}
    occurrences = (Occurrence(finding, name) for name, group in by_profile.items() for finding in group)
    findings = merged(occurrences, len(sets))
    click.echo(format_folded(findings), err=True, nl=False)
    failed = sum(map(has_errors, by_profile.values()))
    if failed:
        where = f" in {failed} of {counted(len(sets), 'profile')}" if len(sets) > 1 else ""
        outcome = f"Nothing was written to {output}/." if output else "Nothing was rendered."
        click.echo(f"{tally(findings)}{where}. {outcome}", err=True)
        raise click.exceptions.Exit(FIX_THE_INPUT)


def _findings(result: CheckResult) -> list[Finding]:
    loaded = result.objects
    if not loaded.parts and not loaded.findings:
        # Empty output would tell a GitOps controller to delete everything.
        return [
            error("missing-value", "this profile has no workloads", "add one under `workloads`", Location(loaded.name))
        ]
    # The rules' notes are advice, for `rngen check`. One from loading is about this very output.
    result.suppress_notes()
    return result.findings


def _report_stale(updates: list[Update]) -> None:
    changes = [change for update in updates for change in update.changes]
    for change in changes:
        if change.old is None:
            state = "missing"
        elif change.new is None:
            state = "no longer rendered"
        else:
            state = "out of date"
        click.echo(f"{change.path}: {state}")
    if changes:
        click.echo(f"{counted(len(changes), 'stale file')}. Run the same command without --check.", err=True)
        raise click.exceptions.Exit(FIX_THE_INPUT)


def _summary(update: Update) -> str:
    removed = sum(change.new is None for change in update.changes)
    written = len(update.changes) - removed
    counts = {"written": written, "removed": removed, "unchanged": len(update.after.files) - written}
    return ", ".join(f"{count} {word}" for word, count in counts.items() if count) or "nothing to write"
