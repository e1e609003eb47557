"""Two versions of one environment, compared."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rngen.checks.engine import check
from rngen.checks.registry import Stage, stage_of
from rngen.diagnostics.finding import Finding, Severity, new_findings
from rngen.diff.changes import Change, changes_between
from rngen.diff.cost import cost_change, smaller_requests
from rngen.diff.effect import Effect, Harm
from rngen.diff.harms.detection import find_harms
from rngen.diff.rollouts import first_namespace, removed_route, rollout, stale_settings
from rngen.diff.scaling import peak_capacity, scaling_effects
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.object_set import ObjectSet


class Side(NamedTuple):
    """The old or the new version of an environment."""

    objects: Index
    refusals: Sequence[Finding] = ()
    """What the schemas found."""


class Comparison(NamedTuple):
    name: str
    """The environment's name, or empty where there is only one."""
    changes: list[Change]
    effects: list[Effect]
    """The most severe first."""

    def side_by_side(self) -> "Comparison":
        """Return it for two environments, where neither replaces the other: with only the totals among its effects."""
        totals = [effect for effect in self.effects if effect.manifest is None and effect.severity is Severity.NOTE]
        return self._replace(effects=totals)


def is_schema_fault(finding: Finding) -> bool:
    """Return whether the object was read despite this error. After any other, objects may be missing."""
    return stage_of(finding.rule) is Stage.SCHEMA


def compare(name: str, old: Side, new: Side, others: Sequence[Index]) -> Comparison:
    """Compare two versions of an environment. `others` are the other environments on the new side."""
    changes = changes_between(old.objects, new.objects)
    effects = list(_new_refusals(old, new, changes))
    if changes:
        effects += _effects(changes, old.objects, new.objects, others, {effect.manifest for effect in effects})
    return Comparison(name, changes, sorted(effects, key=lambda effect: list(Severity).index(effect.severity)))


def _effects(
    changes: list[Change], old: Index, new: Index, others: Sequence[Index], refused: set[Manifest | None]
) -> Iterator[Effect]:
    harms = list(find_harms(changes, old, new, others))
    yield from harms
    harmed = {effect.manifest for effect in harms}
    refused = refused | {effect.manifest for effect in harms if effect.harm in (Harm.SELECTOR_CHANGE, Harm.REFUSED)}
    for change in changes:
        if change.manifest not in refused:
            yield from rollout(change)
        if change.manifest not in harmed:
            yield from removed_route(change)
    yield from first_namespace(changes)
    yield from stale_settings(changes, new)
    yield from scaling_effects(old, new)
    yield from smaller_requests(old, new)
    yield from peak_capacity(old, new)
    yield from cost_change(old, new)


def _new_refusals(old: Side, new: Side, changes: list[Change]) -> Iterator[Effect]:
    """Yield what the API server will refuse, unless it refused the same before the change."""
    for finding in new_findings(old.refusals, new.refusals):
        place = f"{finding.location.file}:{finding.location.line}"
        message = f"the API server will refuse `{place}`: {finding.message}"
        yield Effect(None, Severity.ERROR, message, "", Harm.REFUSED)
    found = _refused([change.new for change in changes if change.new], new.objects)
    if not found:
        return
    before = _refused([change.old for change in changes if change.old], old.objects)
    for key, violation in found.items():
        if key not in before:
            message = f"the API server will refuse {violation.manifest}: {violation.message}"
            yield Effect(violation.manifest, Severity.ERROR, message, violation.advice, Harm.REFUSED)


def _refused(manifests: list[Manifest], index: Index) -> dict[tuple[str, str, str], Violation]:
    """Return the violations for which the API server rejects an object, by rule, object and message."""
    result = check(ObjectSet(Index(manifests, index.version)))
    return {
        (found.rule.name, str(found.violation.manifest), found.violation.message): found.violation
        for found in (*result.violations, *result.suppressed)  # the server knows nothing of waivers
        if found.violation.is_rejected and found.severity is Severity.ERROR
    }
