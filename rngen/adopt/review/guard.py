"""Stops `render -o` from writing an edit that hurts under default settings."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from rngen.adopt.review.changes import changes_between
from rngen.adopt.review.effect import Effect
from rngen.adopt.review.harm import harmful_edits
from rngen.diagnostics.finding import Finding, InputError, error
from rngen.files.reading import decode
from rngen.kube.index import Index
from rngen.load import load_manifests
from rngen.render.output import KUSTOMIZATION, Update


def refuse_harm(updates: Iterable[tuple[Update, Index]], confirmed: Collection[str]) -> None:
    """Each update comes with the objects that it will write. Raises InputError on harm that is not confirmed."""
    findings = [
        _finding(effect, update.directory)
        for update, new in updates
        for effect in _harms(update, new)
        if effect.harm not in confirmed
    ]
    if findings:
        raise InputError(*findings)


def _harms(update: Update, new: Index) -> Iterator[Effect]:
    replaced = [change for change in update.changes if change.old and change.path.name != KUSTOMIZATION]
    if not replaced:
        return
    try:
        old = load_manifests((decode(str(change.path), change.old or b"") for change in replaced), new.version).index
    except InputError as problem:
        fix = "rngen cannot tell what it would replace here; restore the file from git, or delete it"
        raise InputError(*(finding._replace(fix=fix) for finding in problem.findings)) from None
    for change in changes_between(old, new):
        yield from harmful_edits(change, old, new)


def _finding(effect: Effect, directory: Path) -> Finding:
    assert effect.manifest is not None
    location = effect.manifest.origin.locate(effect.manifest, effect.path)
    fix = f"{effect.advice}\nto go ahead, run again with `--confirm {effect.harm}`; nothing was written"
    return error(str(effect.harm), f"against what {directory} holds, {effect.message}", fix, location)
