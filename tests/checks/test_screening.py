"""Rules give the same findings whether they run on each workload as it is rendered, or on the whole profile."""

import json
from pathlib import Path
from random import Random

import pytest

from bench import fleet
from rngen.checks.engine import check
from rngen.checks.explain import page_of
from rngen.checks.registry import Reach, Stage, all_rules
from rngen.kube.versions import parse_version
from rngen.load import Options, load_profiles
from rngen.render import pipeline
from rngen.yamlio.writer import dump
from tests.checks.examples import HEALTHY_WORKLOAD, objects, parsed
from tests.checks.test_spellings import CASES

RULES = list(all_rules().values())
ON_OBJECTS = {rule.name: rule for rule in RULES if rule.function and rule.stage is Stage.OBJECTS}
OF_SEVERAL_OBJECTS = [pytest.param(case.values[0], id=case.id) for case in CASES if len(parsed(case.values[0])) > 1]
FIXED_SIZE = HEALTHY_WORKLOAD | {"autoscaling": None, "replicas": 2}
LIMIT_RANGE = {"apiVersion": "v1", "spec": {"limits": [{"type": "Container", "default": {"memory": "64Mi"}}]}}
NO_LIMIT = HEALTHY_WORKLOAD | {
    "archetype": "bare",
    "replicas": 1,
    "env": {"NODE_OPTIONS": "--max-old-space-size=512"},
}
TWO_PODS = HEALTHY_WORKLOAD | {"autoscaling": {"minReplicas": 2, "maxReplicas": 4}, "connections": {"db": 10}}
READS_A_SECRET = HEALTHY_WORKLOAD | {"env": {"URL": {"secretKeyRef": {"name": "database", "key": "url"}}}}


@pytest.fixture(autouse=True)
def one_workload_in_each_batch(monkeypatch):
    monkeypatch.setattr(pipeline, "_BATCH_SIZE", 1)
    monkeypatch.setattr(pipeline, "_BATCHES_PER_PROCESS", 1000)


@pytest.fixture
def checked_both_ways(write):
    def run(profile, version=None):
        text = profile if isinstance(profile, str) else dump({"namespace": "store"} | profile)
        path = Path(write("shop.yaml", text))
        whole, screened = (
            check(load_profiles({path: None}, Options(version, screen_with=rules))[0]) for rules in ((), RULES)
        )
        assert not whole.objects.screened
        assert (screened.findings, screened.skipped) == (whole.findings, whole.skipped)
        assert screened.objects.kinds == whole.objects.kinds
        return screened

    return run


def entries_of(example):
    return [{f"{data['kind']}/{data['metadata']['name']}": data} for data in objects(example)]


def owners_of(groups):
    """Return a workload for each group of objects."""
    merged = [{key: data for entry in group for key, data in entry.items()} for group in groups]
    return {f"owner-{n}": HEALTHY_WORKLOAD | {"objects": group} for n, group in enumerate(merged) if group}


def profiles_with(example):
    """Yield profiles with an example's objects: all in one workload, each in its own, and dealt out by chance."""
    overlays = parsed(example)
    if overlays.keys() & {"workload", "profile"}:
        workloads = {"shop": HEALTHY_WORKLOAD | overlays.get("workload", {}), "other": HEALTHY_WORKLOAD}
        yield overlays.get("profile", {}) | {"workloads": workloads}
        return
    entries = entries_of(example)
    yield {"workloads": owners_of([entries]) | {"other": HEALTHY_WORKLOAD}}
    yield {"workloads": owners_of([[entry] for entry in entries])}
    # The healthy four stay together, so that the rest alone decide whether the batches are linked.
    groups = [[], entries[:4], []]
    chance = Random(example)
    for entry in entries[4:]:
        chance.choice(groups[::2]).append(entry)
    if entries[4:]:
        at_the_top = {key: data for entry in groups[0] for key, data in entry.items()}
        yield {"workloads": owners_of(groups[1:]), "objects": at_the_top}


def version_of(example):
    version = parsed(example).get("kubernetesVersion")
    return parse_version(version) if version else None


def rules_in(result):
    return {finding.rule for finding in result.findings}


def autoscaler_of(name):
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}, "maxReplicas": 5}
    return {"HorizontalPodAutoscaler/extra": {"apiVersion": "autoscaling/v2", "spec": spec}}


@pytest.mark.parametrize("name", ON_OBJECTS)
def test_a_rule_finds_its_bad_example_either_way(checked_both_ways, name):
    example = page_of(ON_OBJECTS[name]).examples["Bad"]
    for profile in profiles_with(example):
        result = checked_both_ways(profile, version_of(example))
        if ON_OBJECTS[name].reach is Reach.WORKLOAD:
            assert name in rules_in(result)


@pytest.mark.parametrize("example", OF_SEVERAL_OBJECTS)
def test_a_case_of_several_objects_gives_the_same_either_way(checked_both_ways, example):
    for profile in profiles_with(example):
        checked_both_ways(profile, version_of(example))


@pytest.mark.parametrize("text", [fleet.profile(fleet.services(10)), fleet.house_style(1)])
def test_healthy_workloads_that_have_nothing_to_do_with_each_other_send_back_no_objects(checked_both_ways, text):
    result = checked_both_ways(text)
    assert result.objects.index.manifests == []
    assert result.objects.screened.passed_rules == ON_OBJECTS.keys()
    assert len(result.objects.whole_index().manifests) == result.objects.kinds.total() > 0


@pytest.mark.parametrize(
    ("fields", "rules"),
    [
        ({"env": {"DB_PASSWORD": "hunter2hunter2"}}, {"literal-credential"}),
        ({"allow": {"no-prestop": "It needs none."}}, {"waiver-unused"}),
        ({"env": {"DB_PASSWORD": "hunter2hunter2"}, "allow": {"literal-credential": "A test's."}}, set()),
    ],
)
def test_only_the_batch_with_a_finding_or_a_waiver_sends_back_its_objects(checked_both_ways, fields, rules):
    result = checked_both_ways({"workloads": {"a": READS_A_SECRET, "b": HEALTHY_WORKLOAD | fields, "c": FIXED_SIZE}})
    assert rules_in(result) == rules
    assert {manifest.facts.name for manifest in result.objects.index.manifests} == {"b"}
    assert [entry.subject for entry in result.skipped] == ["Secret `database`"]


@pytest.mark.parametrize(
    ("shop", "others", "rule"),
    [
        (FIXED_SIZE, autoscaler_of("shop"), "replicas-with-hpa"),
        (HEALTHY_WORKLOAD, autoscaler_of("shop"), "two-autoscalers"),
        (NO_LIMIT, {"LimitRange/defaults": LIMIT_RANGE}, "heap-over-limit"),
        (HEALTHY_WORKLOAD, {"Service/shop": {"apiVersion": "v1", "spec": {"clusterIP": "None"}}}, "duplicate-object"),
        (
            HEALTHY_WORKLOAD,
            {"PodDisruptionBudget/all": {"apiVersion": "policy/v1", "spec": {"selector": {}, "maxUnavailable": 1}}},
            "pdb-overlap",
        ),
        (READS_A_SECRET, {"ExternalSecret/databse": {"apiVersion": "external-secrets.io/v1"}}, "reference-missing"),
        (
            READS_A_SECRET,
            {"SealedSecret/database": {"apiVersion": "bitnami.com/v1alpha1", "spec": {"encryptedData": {"uri": "x"}}}},
            "key-missing",
        ),
    ],
)
def test_an_object_elsewhere_still_bears_on_a_workload(checked_both_ways, shop, others, rule):
    at_the_top = {"workloads": {"shop": shop}, "objects": others}
    in_another_workload = {"workloads": {"shop": shop, "other": HEALTHY_WORKLOAD | {"objects": others}}}
    for profile in (at_the_top, in_another_workload):
        assert rule in rules_in(checked_both_ways(profile))


def test_a_selector_that_reaches_the_pods_of_another_batch_is_found(checked_both_ways):
    wide = FIXED_SIZE | {"selector": {"tier": "front"}}
    workloads = {"a": wide, "b": FIXED_SIZE | {"podLabels": {"tier": "front"}}}
    assert "overlapping-selectors" in rules_in(checked_both_ways({"workloads": workloads}))


@pytest.mark.parametrize(
    ("limit", "rule"),
    [
        ('{"quota": {"pods": LIMIT}}', "quota-overcommitted"),
        (
            '{"objects": {"ResourceQuota/all": {"apiVersion": "v1", "spec": {"hard": {"pods": LIMIT}}}}}',
            "quota-overcommitted",
        ),
        ('{"dependencies": {"db": {"maxConnections": LIMIT0}}}', "connections-exceeded"),
    ],
)
def test_a_budget_is_added_up_over_the_batches(checked_both_ways, limit, rule):
    def checked(pods):
        settings = {"dependencies": {"db": {"maxConnections": 1000}}} | json.loads(limit.replace("LIMIT", str(pods)))
        return checked_both_ways(settings | {"workloads": dict.fromkeys("abc", TWO_PODS)})

    assert rules_in(checked(11)) == {rule}
    fitting = checked(15)
    assert rules_in(fitting) == set()
    assert not any(manifest.facts.name for manifest in fitting.objects.index.manifests)


@pytest.mark.parametrize("name", ["database", "other"])
def test_a_batch_that_may_need_the_profiles_own_objects_is_not_parsed_twice(checked_both_ways, monkeypatch, name):
    monkeypatch.setattr(pipeline, "parse", lambda _: pytest.fail("parsed again"))
    secret = {f"ExternalSecret/{name}": {"apiVersion": "external-secrets.io/v1"}}
    result = checked_both_ways({"workloads": {"shop": READS_A_SECRET}, "objects": secret})
    assert len(result.objects.index.manifests) == 5


def test_a_rule_that_has_found_something_still_follows_its_other_links(checked_both_ways):
    def ingress_to(service):
        backend = {"service": {"name": service, "port": {"number": 81}}}
        return {"apiVersion": "networking.k8s.io/v1", "spec": {"defaultBackend": backend}}

    routes = {"Ingress/own": ingress_to("shop"), "Ingress/other": ingress_to("cart")}
    result = checked_both_ways({"workloads": {"shop": FIXED_SIZE | {"objects": routes}, "cart": FIXED_SIZE}})
    assert [finding.rule for finding in result.findings] == 2 * ["route-backend-missing"]
