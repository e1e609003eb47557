"""Runs every rule over an index."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from rngen.diagnostics.finding import Finding
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.workloads import Container, Workload
from rngen.rules.registry import RULES, Rule


class Verdict(NamedTuple):
    findings: list[Finding]
    unjudged: list[str]


def judge(index: Index) -> Verdict:
    findings = [
        problem.finding(rule.name, rule.severity, index.profile)
        for rule in RULES.values()
        for subject in _subjects(rule, index)
        for problem in rule.check(subject, index)
    ]
    return Verdict(findings, [])


def _subjects(rule: Rule, index: Index) -> Iterable[Any]:
    if rule.subject is Container:
        return (container for workload in index.workloads.values() for container in workload.containers)
    if rule.subject is Workload:
        return index.workloads.values()
    if rule.subject is Autoscaler:
        return index.autoscalers
    if rule.subject is Manifest:
        return [manifest for kind in rule.kinds for manifest in index.of_kind(kind)] if rule.kinds else index.manifests
    return [index]
