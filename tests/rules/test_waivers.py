import pytest

from tests.rules.examples import findings_in, rules_in

NO_HOOK = "container: {lifecycle: null}\n"
BLOCKING = "PodDisruptionBudget: {spec: {maxUnavailable: 0}}\n"


def annotation(rule, reason="Known."):
    return f"{{metadata: {{annotations: {{allow.rngen/{rule}: '{reason}'}}}}}}"


@pytest.mark.parametrize(
    "example",
    [
        f"{NO_HOOK}Deployment: {annotation('no-prestop')}",
        f"{NO_HOOK}Deployment: {{spec: {{template: {annotation('no-prestop')}}}}}",
        f"{BLOCKING}Deployment: {annotation('pdb-blocks-drain')}",
        f"Deployment: {{spec: {{replicas: 3}}}}\nHorizontalPodAutoscaler: {annotation('replicas-with-hpa')}",
        "workload: {preStopSeconds: 0, allow: {no-prestop: Known.}}",
        "workload: {preStopSeconds: 0}\nprofile: {allow: {no-prestop: Known.}}",
        "workload: {disruptionBudget: {maxUnavailable: 0}, allow: {pdb-blocks-drain: Known.}}",
    ],
)
def test_a_waiver_silences_its_rule(example):
    assert rules_in(example) == []


def test_a_waiver_leaves_other_rules_and_other_objects():
    assert rules_in(f"{NO_HOOK}{BLOCKING}Deployment: {annotation('no-prestop')}") == ["pdb-blocks-drain"]
    assert rules_in(f"{NO_HOOK}ConfigMap: {annotation('no-prestop')}") == ["no-prestop", "waiver-unused"]


def test_a_waiver_without_a_reason_waives_nothing():
    assert rules_in(f"{NO_HOOK}Deployment: {annotation('no-prestop', ' ')}") == ["no-prestop", "waiver-invalid"]


@pytest.mark.parametrize("example", [f"Deployment: {annotation('no-prestopp')}", "workload: {allow: {no-prestopp: x}}"])
def test_an_unknown_rule_gets_a_suggestion(example):
    (finding,) = findings_in(example)
    assert (finding.rule, finding.fix) == ("waiver-invalid", "did you mean `no-prestop`?")
    assert "no-prestopp" in finding.location.excerpt[-1][1]


def test_unreadable_input_cannot_be_waived():
    (finding,) = findings_in(f"Deployment: {annotation('yaml-syntax')}")
    assert finding.message == "`yaml-syntax` cannot be waived"


def test_an_unused_waiver_at_the_top_of_a_profile_is_reported():
    assert rules_in("profile: {allow: {no-prestop: Known.}}") == ["waiver-unused"]


def test_a_waiver_is_not_called_unused_where_its_rule_could_not_judge():
    assert rules_in(f"Deployment: null\nHorizontalPodAutoscaler: {annotation('hpa-target-missing')}") == []
