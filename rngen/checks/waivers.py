"""Waivers: where they are written, which objects they cover, and what can be wrong with them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from rngen.checks.registry import Category, Rule, Stage, page, rule_hint
from rngen.data import DataPath
from rngen.diagnostics.finding import Finding, Location, Severity
from rngen.kube.facts import WAIVER_PREFIX
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.yamlio.edits import Edit

UNUSED = "waiver-unused"

page(
    "waiver-invalid",
    Severity.ERROR,
    Category.INPUT,
    Stage.OBJECTS,
    """A waiver has no reason, or names no rule that can be waived.

    In a profile, `allow: {RULE: reason}` waives a rule for one workload, for one of `objects` or, at the top, for all.
    In a manifest it is the annotation `allow.rngen/RULE: reason`. Input that cannot be read or does not fit its schema
    cannot be waived.

    Bad:
        Deployment: {metadata: {annotations: {allow.rngen/no-prestop: ""}}}
        container: {lifecycle: null}

    Good:
        Deployment: {metadata: {annotations: {allow.rngen/no-prestop: The server keeps serving after SIGTERM.}}}
        container: {lifecycle: null}
    """,
)
page(
    UNUSED,
    Severity.WARNING,
    Category.INPUT,
    Stage.OBJECTS,
    """A waiver has nothing to waive.

    The fault has been fixed, or the waiver is on the wrong workload. Left in place, it would hide the next one.

    A waiver in a shared layer is unused only if no workload of any environment needs it. So one in a file that others
    extend is reported only when that file's directory is checked.

    Bad:
        workload: {allow: {no-prestop: The server keeps serving after SIGTERM.}}

    Good:
        workload: {preStopSeconds: 0, allow: {no-prestop: The server keeps serving after SIGTERM.}}
    """,
)


class Waiver(NamedTuple):
    rule: str
    reason: str
    manifest: Manifest | None
    path: DataPath


class ObjectOnly(NamedTuple):
    """A raw object with `allow`. Unlike an annotation, that does not reach its autoscaler or PDB."""

    manifest: Manifest


Scope = Manifest | ObjectOnly | str | None
"""An annotated object, a raw object, a profile's workload by name, or the whole profile."""


class Waivers:
    """The waivers of an index, and which of them have been of use."""

    def __init__(self, index: Index, rules: Mapping[str, Rule]) -> None:
        self._index = index
        self._rules = rules
        self._by_rule: defaultdict[str, defaultdict[Scope, list[Waiver]]] = defaultdict(lambda: defaultdict(list))
        self._used: set[Waiver] = set()
        self._undecided: set[str] = set()
        for scope, waiver in _written(index):
            self._by_rule[waiver.rule][scope].append(waiver)

    def waives(self, rule: Rule, manifest: Manifest | None) -> bool:
        """Return whether a rule is waived for an object, and count the waivers that say so as used."""
        by_scope = self._by_rule.get(rule.name)
        if not by_scope or not rule.waivable:
            return False
        found = [waiver for scope in self._scopes(manifest) for waiver in by_scope.get(scope, ())]
        self._used.update(found)
        return any(waiver.reason.strip() for waiver in found)

    def waives_finding(self, finding: Finding) -> bool:
        """Return whether a finding from loading is waived. Its errors never are."""
        manifest = finding.about if isinstance(finding.about, Manifest) else None
        return finding.severity is not Severity.ERROR and self.waives(self._rules[finding.rule], manifest)

    def leave_undecided(self, rule: Rule) -> None:
        """Keep a skipped rule's waivers from being called unused: with more input it might have found something."""
        self._undecided.add(rule.name)

    def needed_at(self, rules: Collection[str]) -> set[Location]:
        """Return where the waivers of these rules are written, except those that are unused."""
        places = set()
        for name in self._rules.keys() & rules:
            for waivers in self._by_rule.get(name, {}).values():
                for waiver in waivers:
                    origin = waiver.manifest.origin if waiver.manifest else self._index.profile
                    if origin and not self._is_unused(waiver):
                        places.add(origin.locate(waiver.manifest, waiver.path, key=True))
        return places

    def violations(self) -> Iterator[tuple[Waiver, Rule, Violation]]:
        """Yield what is wrong with the waivers themselves, once every rule has run."""
        invalid = self._rules["waiver-invalid"]
        unused = self._rules[UNUSED]
        written = [waiver for scopes in self._by_rule.values() for waivers in scopes.values() for waiver in waivers]
        # A waiver of `waiver-unused` goes last, since the others may use it.
        for waiver in sorted(written, key=lambda waiver: waiver.rule == unused.name):
            name, _, manifest, path = waiver
            fault = _fault(waiver, self._rules)
            if fault:
                message, fix = fault
                yield waiver, invalid, Violation(manifest, path, message, "It waives nothing.", fix, at_key=True)
            elif self._is_unused(waiver) and (name == unused.name or not self.waives(unused, manifest)):
                place = f" in `{manifest.facts.name or manifest.name}`" if manifest else ""
                why = "It would hide this fault if it came back."
                message = f"`{name}` is waived, but finds nothing{place}"
                yield waiver, unused, Violation(manifest, path, message, why, edits=[Edit(path)], at_key=True)

    def _is_unused(self, waiver: Waiver) -> bool:
        is_live = self._rules[waiver.rule].stage is Stage.LIVE  # what it waives comes and goes
        return not is_live and waiver not in self._used and waiver.rule not in self._undecided

    def _scopes(self, manifest: Manifest | None) -> Iterator[Scope]:
        """Yield the scopes whose waivers cover an object."""
        yield None
        if manifest:
            yield manifest.facts.name
            yield ObjectOnly(manifest)
            yield from [manifest, *self._index.derived(_companions).get(manifest, ())]


def has_waivers(index: Index) -> bool:
    """Return whether an object or its workload has a waiver. Those at the top of a profile do not count."""
    return any(waiver.manifest for _, waiver in _written(index))


def _written(index: Index) -> Iterator[tuple[Scope, Waiver]]:
    """Yield every waiver in the index, with its scope."""
    for name, reason in index.facts.waivers.items():
        yield None, Waiver(name, reason, None, ("allow", name))
    seen = set()
    for manifest in index.authored:
        if manifest.facts.waivers and manifest.facts.name not in seen:
            seen.add(manifest.facts.name)
            for name, reason in manifest.facts.waivers.items():
                yield manifest.facts.name, Waiver(name, reason, manifest, ("allow", name))
        for name, reason in manifest.facts.object_waivers.items():
            yield ObjectOnly(manifest), Waiver(name, reason, manifest, ("allow", name))
        if manifest.annotations:
            yield from _annotated(manifest, (), manifest.annotations)
    # Many charts let their users annotate the pods, but not the Deployment.
    for manifest, workload in index.workloads.items():
        if workload.template_path and "annotations" in workload.metadata:
            yield from _annotated(manifest, workload.template_path, workload.annotations)


def _annotated(manifest: Manifest, path: DataPath, annotations: dict[str, str]) -> Iterator[tuple[Scope, Waiver]]:
    for key, reason in annotations.items():
        if key.startswith(WAIVER_PREFIX):
            name = key.removeprefix(WAIVER_PREFIX)
            yield manifest, Waiver(name, reason, manifest, (*path, "metadata", "annotations", key))


def _companions(index: Index) -> dict[Manifest, list[Manifest]]:
    """Return whose waivers also cover each object: its autoscaler's or, for an autoscaler or PDB, its workload's."""
    companions = defaultdict(list)
    for autoscaler in index.autoscalers:
        workload = index.target_of(autoscaler)
        if workload:
            for manifest in {workload.manifest, workload.controller}:
                companions[autoscaler.manifest].append(manifest)
                companions[manifest].append(autoscaler.manifest)
    for budget in index.of_kind("PodDisruptionBudget"):
        companions[budget] += [workload.manifest for workload in index.covered_by(budget)]
    return companions


def _fault(waiver: Waiver, rules: Mapping[str, Rule]) -> tuple[str, str] | None:
    """Return the message and fix for an invalid waiver, or None for a valid one."""
    if waiver.rule not in rules:
        fix = rule_hint(waiver.rule, (name for name, rule in rules.items() if rule.waivable))
        return f"there is no rule `{waiver.rule}` to waive", fix
    if not rules[waiver.rule].waivable:
        return f"`{waiver.rule}` cannot be waived", "remove the waiver, and correct the fault"
    if not waiver.reason.strip():
        return f"the waiver of `{waiver.rule}` gives no reason", "say why the rule does not apply here"
    return None
