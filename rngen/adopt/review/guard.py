"""Stops `render -o` from writing an edit that hurts under default settings."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from rngen.adopt.review.changes import changes_between
from rngen.adopt.review.effect import Effect
from rngen.adopt.review.harm import harmful_edits
from rngen.diagnostics.finding import Finding, InputError, error
from rngen.files.reading import decode, read_bytes
from rngen.kube.autoscalers import AUTOSCALER_KINDS
from rngen.kube.index import Index
from rngen.load import load_manifests
from rngen.render.output import KUSTOMIZATION, Update
from rngen.render.renderer import RAW_OBJECTS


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
    replaced = {c.path: c.old for c in update.changes if c.old and c.path.name != KUSTOMIZATION}
    if not replaced:
        return
    manifests = _read(replaced, new.version).manifests
    raw = update.directory / f"{RAW_OBJECTS}.yaml"
    if raw not in replaced and raw.is_file():  # an autoscaler there decides whether `replicas: 1` is the live count
        manifests = [*manifests, *_read({raw: read_bytes(raw)}, new.version).authored_of(*AUTOSCALER_KINDS)]
    old = Index(manifests, new.version)
    for change in changes_between(old, new):
        yield from harmful_edits(change, old, new)


def _read(files: Mapping[Path, bytes], version: int | None) -> Index:
    try:
        return load_manifests((decode(str(path), data) for path, data in files.items()), version).index
    except InputError as problem:
        fix = "rngen cannot tell what it would replace here; restore the file from git, or delete it"
        raise InputError(*(finding._replace(fix=fix) for finding in problem.findings)) from None


def _finding(effect: Effect, directory: Path) -> Finding:
    assert effect.manifest is not None
    location = effect.manifest.origin.locate(effect.manifest, effect.path)
    fix = f"{effect.advice}\nto go ahead, run again with `--confirm {effect.harm}`; nothing was written"
    return error(str(effect.harm), f"against what {directory} holds, {effect.message}", fix, location)
