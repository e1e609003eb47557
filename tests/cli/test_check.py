import json
from pathlib import Path

import pytest
from jsonschema import validate

from tests.checks.examples import objects, rules_in, text_of
from tests.support import PROJECT, downloaded

WARNING = "container: {lifecycle: null}"
ERROR = "Deployment: {spec: {replicas: 3}}"
NOTE = "HorizontalPodAutoscaler: {spec: {maxReplicas: 3}}"
SERVICE = "workloads:\n  shop:\n    archetype: stateless-web\n    image: registry.example.com/shop:1\n"


def report(rngen, *arguments, input=None):
    return json.loads(rngen("check", *arguments, "--format", "json", input=input).stdout)


@pytest.mark.parametrize(("example", "plain", "strict"), [("", 0, 0), (NOTE, 0, 0), (WARNING, 0, 1), (ERROR, 1, 1)])
def test_exit_codes(rngen, example, plain, strict):
    assert rngen("check", "-", input=text_of(example)).exit_code == plain
    assert rngen("check", "-", "--strict", input=text_of(example)).exit_code == strict


def test_the_text_report_is_the_one_in_the_docs(rngen, write):
    write("orders.yaml", (PROJECT / "tests/checks/faults/replicas-with-hpa.bad.yaml").read_text())
    result = rngen("check", "orders.yaml")
    assert "deleting the line drops a live Deployment to one pod" in result.stdout
    assert result.stdout + result.stderr in (PROJECT / "docs/check.md").read_text()


@pytest.mark.parametrize("text", ["", "# nothing\n---\n", '{"apiVersion": "v1", "kind": "List", "items": []}'])
def test_finding_no_object_is_not_a_pass(rngen, text):
    result = rngen("check", "-", "--format", "json", input=text)
    assert result.exit_code == 1
    assert [finding["rule"] for finding in json.loads(result.stdout)["findings"]] == ["no-objects"]


def test_an_empty_directory_is_not_a_pass(rngen, tmp_path):
    assert rngen("check", tmp_path).exit_code == 1


def test_a_broken_file_is_a_finding_and_the_rest_is_still_checked(rngen, write):
    write("k8s/a.yaml", "apiVersion: v1\nkind: [")
    write("k8s/b.yaml", text_of(WARNING))
    found = [(finding["file"], finding["rule"]) for finding in report(rngen, "k8s")["findings"]]
    assert found == [("k8s/a.yaml", "yaml-syntax"), ("k8s/b.yaml", "no-prestop")]


def test_what_was_skipped_is_said_in_every_format(rngen):
    text = text_of("Deployment: null")
    assert report(rngen, "-", input=text) == {
        "findings": [],
        "unjudged": [
            {"subject": "HorizontalPodAutoscaler `shop`", "reason": "its target is not in the input"},
            {"subject": "PodDisruptionBudget `shop`", "reason": "the pods that it selects are not in the input"},
            {"subject": "Service `shop`", "reason": "the pods that it selects are not in the input"},
        ],
    }
    for style in ("text", "sarif", "github"):
        assert "its target is not in the input" in rngen("check", "-", "--format", style, input=text).stdout


@pytest.mark.parametrize("text", [text_of(""), text_of(f"{WARNING}\n{ERROR}\n{NOTE}"), "kind: A\nkind: B\n"])
def test_sarif_is_valid(rngen, write, text):
    log = json.loads(rngen("check", write("my shop.yaml", text), "--format", "sarif").stdout)
    validate(log, json.loads(downloaded("sarif-2.1.0.json").read_text()))
    (run,) = log["runs"]
    results = [(result, result["locations"][0]["physicalLocation"]) for result in run["results"]]
    assert [
        (run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["level"], place["region"]["startLine"])
        for result, place in results
    ] == [(found["rule"], found["severity"], found["line"]) for found in report(rngen, "my shop.yaml")["findings"]]
    assert all(place["artifactLocation"]["uri"] == "my%20shop.yaml" for _, place in results)


def test_a_users_text_cannot_end_a_github_annotation(rngen, write):
    example = 'ScaledObject: {spec: {triggers: [&a {type: nats, name: "a\\n::error::100%", metadata: {}}, *a]}}'
    finding, _ = rngen("check", write("a,b:c.yaml", text_of(example)), "--format", "github").stdout.splitlines()
    assert finding.startswith("::error file=a%2Cb%3Ac.yaml,line=")
    assert "title=keda-triggers::ScaledObject `shop` has two triggers named `a%0A::error::100%25`%0Awhy: " in finding


def test_a_github_annotation_names_the_other_half_of_a_conflict(rngen, write):
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
    assert "see also: a.yaml:3" in rngen("check", write("a.yaml", f"{text}---\n{text}"), "--format", "github").stdout


def test_a_github_annotation_has_no_control_character(rngen):
    text = text_of('Deployment: {metadata: {name: "a\\e[2J\\rb"}}')
    lines = rngen("check", "-", "--format", "github", input=text).stdout.split("\n")
    assert "invalid-field" in lines[0]
    assert all(line.isprintable() for line in lines)


@pytest.mark.parametrize(
    ("name", "text"),
    [("values.yaml", "kind: Deployment\nreplicaCount: 2\n"), ("tsconfig.json", '{ // strict\n"extends": "./base",}')],
)
def test_another_tools_file_in_a_directory_is_passed_over(rngen, write, name, text):
    write(f"k8s/{name}", text)
    write("k8s/shop.yaml", text_of(""))
    assert report(rngen, "k8s") == {
        "findings": [],
        "unjudged": [{"subject": f"k8s/{name}", "reason": "neither a manifest nor a profile"}],
    }


def test_handover_is_offered_with_the_workloads_kind(rngen):
    (finding,) = report(rngen, "-", input=text_of("StatefulSet: {spec: {replicas: 3}}"))["findings"]
    assert "drops a live StatefulSet to one pod" in finding["fix"]
    assert "rngen handover statefulset/shop" in finding["fix"]


def test_a_shared_layers_fault_is_reported_once_and_names_its_environments(rngen, write):
    write("profiles/services/shop.yaml", SERVICE + "    preStopSeconds: 0\n")
    for name in ("dev", "pre"):
        write(f"profiles/{name}.yaml", "extends: services/*.yaml\n")
    (everywhere,) = report(rngen, "profiles")["findings"]
    write("profiles/pro.yaml", "extends: services/*.yaml\nworkloads: {shop: {preStopSeconds: 10}}\n")
    (in_two,) = report(rngen, "profiles")["findings"]
    assert (everywhere["file"], everywhere["line"]) == ("profiles/services/shop.yaml", 5)
    assert "preStopSeconds: 10" in everywhere["fix"]
    assert in_two["message"] == everywhere["message"] + " (in profiles/dev.yaml and profiles/pre.yaml)"


@pytest.mark.parametrize("archetype", ["stateless-web", "node-api", "static-nginx", "io-worker", "cron-shaped"])
def test_an_archetype_draws_nothing(archetype):
    queue = "{triggers: {jobs: {type: redis, metadata: {address: 'redis:6379', listName: jobs}}}}"
    scaling = queue if archetype == "io-worker" else "{}"
    assert rules_in(f"workload: {{archetype: {archetype}, autoscaling: {scaling}}}") == []


def test_a_kind_without_a_schema_is_listed_as_skipped(rngen):
    skipped = report(rngen, "-", input=text_of("Certificate: {apiVersion: cert-manager.io/v1}"))["unjudged"]
    assert skipped == [{"subject": "Certificate", "reason": "rngen has no full schema for the kind"}]


def test_the_sample_profiles_pass_strictly(rngen):
    assert rngen("check", PROJECT / "profiles", "--strict").exit_code == 0


def dump_of_a_cluster(last_applied):
    """As `kubectl get all,scaledobjects -o json` has it: with live fields, and with what controllers made."""
    deployment, *others = objects(f"{WARNING}\nScaledObject: {{}}\nHorizontalPodAutoscaler/keda-hpa-shop: {{}}")
    template = deployment["spec"]["template"]

    def made_by(kind, owner, name):
        owners = [{"apiVersion": "v1", "kind": kind, "name": owner, "uid": "1", "controller": True}]
        return {"name": name, "namespace": "store", "labels": {"app": "shop"}, "ownerReferences": owners}

    deployment["spec"]["replicas"] = 7
    annotations = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps({"spec": last_applied})}
    deployment["metadata"] |= {"resourceVersion": "9", "annotations": annotations}
    others[-1]["metadata"] = made_by("ScaledObject", "shop", "keda-hpa-shop")
    replica_set = deployment | {"kind": "ReplicaSet", "metadata": made_by("Deployment", "shop", "shop-5d")}
    pods = [
        {"apiVersion": "v1", "kind": "Pod", **template, "metadata": made_by("ReplicaSet", "shop-5d", f"shop-5d-{n}")}
        for n in range(3)
    ]
    return [*pods, deployment, replica_set, *others]


@pytest.mark.parametrize(("applied", "expected"), [({}, []), ({"replicas": 3}, ["replicas-with-hpa"])])
@pytest.mark.parametrize("left_out", ["", "ReplicaSet"])
def test_a_dump_reports_each_fault_once(rngen, applied, expected, left_out):
    items = [item for item in dump_of_a_cluster(applied) if item["kind"] != left_out]
    findings = report(rngen, "-", input=json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))["findings"]
    assert sorted(finding["rule"] for finding in findings) == ["no-prestop", *expected]


@pytest.mark.parametrize("annotations", ["{}", "{allow.rngen/literal-credential: Known.}"])
def test_no_finding_shows_a_line_that_holds_a_credential(rngen, annotations):
    text = f"""
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{name: shop, annotations: {annotations}}}
spec:
  scaleTargetRef: {{name: shop}}
  triggers: [{{type: rabbitmq, metadata: {{host: "amqp://shop:hunter22@mq"}}}}]
"""
    result = rngen("check", "-", input=text)
    assert "has no `queueName`" in result.stdout
    assert "hunter22" not in result.output


def test_a_missing_path_could_not_run(rngen):
    assert rngen("check", Path("no/such.yaml")).exit_code == 2
