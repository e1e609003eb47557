"""`check`, which every command calls to run the rules over a set of objects."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from rngen.checks.config import Config, load_config
from rngen.checks.registry import Rule, leaves_objects_unread
from rngen.checks.waivers import UNUSED, Waivers
from rngen.diagnostics.finding import Finding, Severity, Skipped
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.schema.partial_manifest import is_cascading
from rngen.kube.subjects import subject_of
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container, Workload
from rngen.object_set import MANIFESTS, ObjectSet

_OBJECTS_IN_CACHE = 128


class RuleViolation(NamedTuple):
    rule: Rule
    violation: Violation

    @property
    def severity(self) -> Severity:
        return self.violation.severity or self.rule.severity


class CheckResult:
    """What loading and the rules found in a set of objects."""

    def __init__(self, objects: ObjectSet, waivers: Waivers) -> None:
        self.objects = objects
        self.load_findings: list[Finding] = []
        self.violations: list[RuleViolation] = []
        """Those that are not waived."""
        self.suppressed: list[RuleViolation] = []
        """Those that are waived, or that only follow from a fault that the schema has reported."""
        self.invalid_waivers: list[RuleViolation] = []
        self.unused_waivers: list[RuleViolation] = []
        self.idle_waivers: list[tuple[str, RuleViolation]] = []
        """The waivers that some scope does not use, after the rule that they waive. Another may share their line."""
        self.skipped: list[Skipped] = []
        self._waivers = waivers

    @property
    def profile_name(self) -> str | None:
        return self.objects.name if self.objects.name != MANIFESTS else None

    @property
    def faulty_waivers(self) -> list[RuleViolation]:
        return [*self.invalid_waivers, *self.unused_waivers]

    @cached_property
    def findings(self) -> list[Finding]:
        """Return the findings in the order of their lines. Looking those up is the slow part of a check."""
        reported = [self.finding(entry) for entry in (*self.violations, *self.faulty_waivers)]
        private = [self.finding(entry) for entry in self.suppressed if entry.violation.is_private]
        return for_report(list(dict.fromkeys([*self.load_findings, *reported])), private)

    def finding(self, entry: RuleViolation) -> Finding:
        return entry.violation.finding(entry.rule.name, entry.rule.severity, self.objects.index.profile)

    def suppress_notes(self) -> None:
        """Leave the rules' notes out of `findings`, so that their lines are never looked up."""
        self.suppressed += [entry for entry in self.violations if entry.severity is Severity.NOTE]
        self.violations = [entry for entry in self.violations if entry.severity is not Severity.NOTE]

    def settle_waivers(self, results: Sequence["CheckResult"], files: Collection[str] = ()) -> None:
        """Call those idle waivers unused that none of the results needs.

        In a profile, they must be written in its own file or in one of `files`, given by real path.
        """
        rules = {rule for rule, _ in self.idle_waivers}
        needed = {place.position for result in results for place in result._waivers.needed_at(rules)}
        self.unused_waivers = []
        for _, entry in self.idle_waivers:
            place = self.finding(entry).location
            is_own = self.objects.profile is None or place.file == self.objects.name
            if place.position not in needed and (is_own or os.path.realpath(place.file) in files):
                self.unused_waivers.append(entry)


def check(
    objects: ObjectSet, live: Sequence[object] = (), only: Collection[str] | None = None, config: Config | None = None
) -> CheckResult:
    """Run the rules, and apply the waivers to their violations and to the warnings from loading.

    `live` are further subjects, for the rules that are declared on their types. `only` names the rules to run.
    `config` is that of the working directory, unless it is given.
    """
    config = config or load_config()
    waivers = Waivers(objects.index, config.rules)
    result = CheckResult(objects, waivers)
    result.load_findings += _load_findings(objects, waivers, config)
    enabled = (rule for name, rule in config.rules.items() if name not in config.disabled)
    wanted = (rule for rule in enabled if only is None or rule.name in only)
    rules = list(wanted)
    if objects.screened:
        names = {rule.name for rule in rules}
        result.skipped = [entry for entry in objects.screened.skipped if entry.rule in names]
        rules = [rule for rule in rules if rule.name not in objects.screened.passed_rules]
    for rule, outcome in _run(rules, objects.index, live):
        if isinstance(outcome, Skipped):
            result.skipped.append(outcome._replace(rule=rule.name))
        elif waivers.waives(rule, outcome.manifest) or is_cascading(outcome):
            result.suppressed.append(RuleViolation(rule, outcome))
        else:
            result.violations.append(_configured(rule, outcome, config))
    result.violations.sort(key=lambda entry: entry.rule.name)  # or two at one place would depend on the slices
    for name in {*config.disabled, *(entry.rule for entry in result.skipped)}:
        waivers.leave_undecided(config.rules[name])
    if only is None:
        _add_faulty_waivers(result, waivers, config)
    result.skipped = sorted(set(result.skipped))
    return result


def _load_findings(objects: ObjectSet, waivers: Waivers, config: Config) -> Iterator[Finding]:
    """Yield the findings from loading that are neither waived nor turned off."""
    for finding in objects.findings:
        if leaves_objects_unread(finding):
            yield finding._replace(about=None)
        elif not waivers.waives_finding(finding) and finding.rule not in config.disabled:
            subject = finding.subject
            if subject is None and isinstance(finding.about, Manifest):
                subject = subject_of(finding.about)
            severity = finding.severity
            if severity is not Severity.ERROR:
                severity = config.severities.get(finding.rule, severity)
            yield finding._replace(severity=severity, about=None, subject=subject)


def _add_faulty_waivers(result: CheckResult, waivers: Waivers, config: Config) -> None:
    for waiver, rule, violation in waivers.violations():
        if rule.name in config.disabled:
            continue
        entry = _configured(rule, violation, config)
        if rule.name == UNUSED:
            result.idle_waivers.append((waiver.rule, entry))
        else:
            result.invalid_waivers.append(entry)
    result.settle_waivers([result])


def _configured(rule: Rule, violation: Violation, config: Config) -> RuleViolation:
    if rule.name in config.severities:
        violation = violation._replace(severity=config.severities[rule.name])
    return RuleViolation(rule, violation)


def for_report(findings: Sequence[Finding], unreported: Sequence[Finding] = ()) -> list[Finding]:
    """Sort findings by their lines. A line that one finding hides, for its credential, no other shows."""
    hidden_lines = {
        finding.location.file_and_line for finding in (*findings, *unreported) if not finding.location.excerpt
    }
    report = []
    for finding in sorted(findings, key=lambda finding: finding.location.position):
        if finding.location.file_and_line in hidden_lines:
            finding = finding._replace(location=finding.location._replace(excerpt=()))
        report.append(finding)
    return report


def _run(rules: list[Rule], index: Index, live: Sequence[object]) -> Iterator[tuple[Rule, Violation | Skipped]]:
    """Yield each rule's outcomes on each of its subjects."""
    functions = [(rule, rule.function) for rule in rules if rule.function]
    subjects_of = subjects_by_type([rule for rule, _ in functions], index, live)
    # All rules see one slice of the objects while it is in the processor's cache, which is a third quicker.
    slices = len(index.manifests) // _OBJECTS_IN_CACHE + 1
    for number in range(slices):
        for rule, function in functions:
            subjects = subjects_of[rule.subject, rule.kinds]
            start = len(subjects) * number // slices
            end = len(subjects) * (number + 1) // slices
            for subject in subjects[start:end]:
                for outcome in function(subject, index):
                    yield rule, outcome


def subjects_by_type(
    rules: Sequence[Rule], index: Index, live: Sequence[object] = ()
) -> dict[tuple[type | None, tuple[str, ...]], Sequence[Any]]:
    """Return the subjects of some rules, under each rule's `subject` and `kinds`."""
    one_rule_each = {(rule.subject, rule.kinds): rule for rule in rules}
    return {key: _subjects(rule, index, live) for key, rule in one_rule_each.items()}


def _subjects(rule: Rule, index: Index, live: Sequence[object]) -> Sequence[Any]:
    """Return what a rule is to be called with."""
    if rule.subject is Manifest:
        return index.authored_of(*rule.kinds) if rule.kinds else index.authored
    views: Sequence[Container | Workload | Autoscaler]
    if rule.subject is Container:
        views = [container for workload in index.workloads.values() for container in workload.containers]
    elif rule.subject is Workload:
        views = list(index.workloads.values())
    elif rule.subject is Autoscaler:
        views = index.autoscalers
    else:
        return [subject for subject in (index, *live) if type(subject) is rule.subject]
    return [view for view in views if view.manifest.kind in rule.kinds] if rule.kinds else views
