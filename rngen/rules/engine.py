"""Runs every rule over an index."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rngen.diagnostics.finding import Finding
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.problem import Problem
from rngen.kube.repaired import is_echo
from rngen.kube.workloads import Container, Workload
from rngen.rules.registry import RULES, Rule, Unjudged, discover
from rngen.rules.waivers import Waivers

_OBJECTS_IN_CACHE = 128


class Verdict(NamedTuple):
    findings: list[Finding]
    unjudged: list[Unjudged]


def judge(index: Index, live: Sequence[object] = ()) -> Verdict:
    """What the rules find, less what is waived. `live` are further subjects, for the rules declared on their types."""
    waivers, problems, unjudged, private = Waivers(index), [], [], []
    for rule, outcome in outcomes(index, live):
        if isinstance(outcome, Unjudged):
            unjudged.append(outcome)
            waivers.leave_undecided(rule)
        elif not waivers.waives(rule, outcome) and not is_echo(outcome):
            problems.append((rule, outcome))
        elif outcome.is_private:
            private.append(outcome.finding(rule.name, rule.severity, index.profile))
    problems += waivers.problems()
    findings = [problem.finding(rule.name, rule.severity, index.profile) for rule, problem in problems]
    return Verdict(for_report(findings, private), sorted(set(unjudged)))


def for_report(findings: Sequence[Finding], unreported: Sequence[Finding] = ()) -> list[Finding]:
    """In the order of their lines. A line that one finding does not show, for its credential, no other shows."""
    hidden = {finding.location[:2] for finding in (*findings, *unreported) if not finding.location.excerpt}
    return [
        finding._replace(location=finding.location._replace(excerpt=())) if finding.location[:2] in hidden else finding
        for finding in sorted(findings, key=lambda finding: finding.location[:3])
    ]


def outcomes(index: Index, live: Sequence[object] = ()) -> Iterator[tuple[Rule, Problem | Unjudged]]:
    """All that the rules say, before waivers and before any place in a file is looked up."""
    discover()
    checks = [(rule, rule.check) for rule in RULES.values() if rule.check]
    subjects = {(rule.subject, rule.kinds): rule for rule, _ in checks}
    subjects_of = {key: _subjects(rule, index, live) for key, rule in subjects.items()}
    # All rules see one slice of the objects while it is in the processor's cache, which is a third quicker.
    slices = len(index.manifests) // _OBJECTS_IN_CACHE + 1
    for part in range(slices):
        for rule, check in checks:
            every = subjects_of[rule.subject, rule.kinds]
            for subject in every[len(every) * part // slices : len(every) * (part + 1) // slices]:
                for outcome in check(subject, index):
                    yield rule, outcome


def _subjects(rule: Rule, index: Index, live: Sequence[object]) -> Sequence[Any]:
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
