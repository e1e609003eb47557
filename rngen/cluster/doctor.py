"""Runs the live rules and the ordinary ones over a snapshot."""

from rngen.cluster.first_cause import CAUSES
from rngen.cluster.state import Cluster
from rngen.cluster.status import entries
from rngen.diagnostics.finding import Finding, Severity
from rngen.rules.engine import Verdict, judge
from rngen.rules.registry import RULES, Unjudged, discover
from rngen.rules.rivals import MANIFEST_UNSEEN

_NEEDS_LISTED = {
    "pdb-selects-nothing": "Deployment",
    "service-misses-pods": "Deployment",
    "keda-reference-missing": "TriggerAuthentication",
}
"""Ordinary rules that would take an object which could not be read for one that is missing."""


def diagnose(cluster: Cluster) -> Verdict:
    """First why autoscalers are not working, then what else is wrong now, then what is wrong with the settings."""
    discover("rngen.cluster")
    verdict = judge(cluster.index, cluster.subjects())
    findings = sorted((finding for finding in verdict.findings if _holds(finding, cluster)), key=_urgency)
    # replicas-second-writer has looked at `managedFields` instead.
    unjudged = [gap for gap in verdict.unjudged if gap.reason != MANIFEST_UNSEEN]
    silent = [
        Unjudged(str(autoscaler.manifest), "it reports no conditions")
        for autoscaler in cluster.index.autoscalers
        if not entries(autoscaler.manifest.data, "status", "conditions")
    ]
    return Verdict([*cluster.snapshot.findings, *findings], [*cluster.snapshot.unread, *silent, *unjudged])


def _holds(finding: Finding, cluster: Cluster) -> bool:
    if finding.rule == "hpa-target-missing":
        return False  # it guesses at what target-not-found knows
    return finding.rule not in _NEEDS_LISTED or cluster.knows(_NEEDS_LISTED[finding.rule])


def _urgency(finding: Finding) -> tuple[bool, bool, int]:
    is_live = RULES[finding.rule].module.startswith(f"{__package__}.")
    return finding.rule not in CAUSES, not is_live, list(Severity).index(finding.severity)
