import copy
import json

import pytest

from rngen.diagnostics.credentials.literal import is_literal_credential
from rngen.diagnostics.text import format_finding
from rngen.kube.manifest import Manifest
from rngen.kube.schema.validation import has_schema, is_cluster_scoped, validate
from tests.checks.examples import findings_in, loaded, objects, rules_in


@pytest.mark.parametrize(
    ("example", "message", "fix"),
    [
        ("container: {readinesProbe: {}}", "`readinesProbe` is not a field of", "did you mean `readinessProbe`?"),
        ("container: {limits: {cpu: 1}}", "`containers[app]` of Deployment `shop`", "move it under `resources`"),
        ("container: {resources: {limits: {memory: 1GB}}}", "`limits.memory` of Deployment `shop` is `1GB`", "`1Gi`"),
        ("container: {env: [{name: A, value: 1}]}", "`env[A].value` of Deployment `shop` is a number", "in quotes"),
        ("container: {livenessProbe: {httpGet: {port: '8080'}}}", "must be a port number", "remove the quotes"),
        ("container: {imagePullPolicy: always}", "`Always`, `IfNotPresent` or `Never`", "did you mean `Always`?"),
        ("container: {name: My_App}", "lower-case letters", "write `my-app`"),
        ("container: {command: run}", "must be a list", "start each item with `- `"),
        ("container: {ports: [{name: http, containerPort: 80}, {containerPrt: 1}]}", "is not a", "`containerPort`?"),
        ("Service: {metadata: {labels: {v: 1.0+b}}}", "`labels.v` of Service `shop`", "write `1.0-b`"),
        ("kubernetesVersion: '1.33'\npod: {hostnameOverride: a}", "needs Kubernetes 1.34", "delete `spec.template"),
        ("kubernetesVersion: '1.30'\ncontainer: {env: [{name: 1a}]}", "not starting with a digit", "from 1.32"),
        ("PodDisruptionBudget: {apiVersion: policy/v1beta1}", "removed in Kubernetes 1.25", "`apiVersion: policy/v1`"),
        ("pod: {terminationGracePeriodSeconds: 2m}", "is `2m`, but must be a whole number", "in seconds: `120`"),
        ("Configmap: {}", "no kind `Configmap`", "`kind: ConfigMap`"),
    ],
)
def test_a_fault_is_told_once_with_its_fix(example, message, fix):
    (finding,) = findings_in(example)
    assert message in finding.message
    assert fix in finding.fix


@pytest.mark.parametrize(
    "example",
    [
        "container: {resources: {requests: {cpu: 500 m}}}",
        "container: {resources: [cpu]}",
        "container: {livenessProbe: {httpGet: /healthz}}",
        "container: {image: 1}",
        "container: {readinessProbe: null, readinesProbe: {tcpSocket: {port: 1}}}",
        "Service: {spec: {ports: 80}}",
    ],
)
def test_no_rule_misses_a_value_that_validation_removed(example):
    assert rules_in(example) in (["invalid-field"], ["unknown-field"])


@pytest.mark.parametrize(
    ("workload", "rule"),
    [
        ("resources: {requests: {memory: 2000m}}", "memory-unit"),
        ("probes: {liveness: {httpGet: {path: /}, tcpSocket: {port: 80}}}", "probe-handlers"),
        ("labels: {version: 1.0+build}", "invalid-field"),
    ],
)
def test_a_profile_line_that_is_rendered_several_times_is_told_once(rngen, write, workload, rule):
    profile = write("pro.yaml", f"workloads: {{web: {{archetype: stateless-web, image: a/b:1, {workload}}}}}")
    findings = json.loads(rngen("check", profile, "--format", "json").stdout)["findings"]
    assert [finding["rule"] for finding in findings] == [rule]


def test_rules_still_check_the_rest_of_a_partial_object():
    assert rules_in("container: {tty: sure, lifecycle: null}") == ["invalid-field", "no-prestop"]


@pytest.mark.parametrize(
    "example",
    [
        "Secret: {data: {key: 73914!}}",
        "Secret: {stringData: {key: 73914}}",
        "Secret: {data: x73914}",
        "Secret: {key: x73914}",
        "container: {env: [{name: DB_PASSWORD, value: 73914}]}",
        "container: {env: [DB_PASSWORD=73914]}",
        "container: {env: [{name: DB_PASSWORD, valu: x73914}]}",
        "container: {env: [{name: DB_PASSWORD, value: x73914, valueFrom: {secretKeyRef: {name: a, key: b}}}]}",
        "container: {env: [{name: URL, value: 'amqp://shop:73914@$(HOST)'}, {name: HOST, value: a}]}",
        "container: {args: ['amqp://shop:73914@queue?a=b']}",
        "container: {args: [--api-key=73914]}",
        "ConfigMap: {data: {clientSecret: x73914}}",
        "ScaledObject: {spec: {triggers: [{type: other, metadata: {host: 'amqp://shop:73914@queue'}}]}}",
        "workload: {env: {API_TOKEN: 73914}}",
    ],
)
def test_a_secret_is_found_and_never_shown(example):
    findings = findings_in(example)
    assert findings
    assert "73914" not in "".join(format_finding(f._replace(location=f.location._replace(file=""))) for f in findings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TLS_SECRET_NAME", "shop"),
        ("DB_PASSWORD_FILE", "password.txt"),
        ("DB_PASSWORD", "/run/secrets/db"),
        ("DB_PASSWORD", "$(FROM_SECRET)"),
        ("DB_PASSWORD", "vault:secret/data/db#password"),
        ("DB_PASSWORD", ""),
        ("ALLOW_EMPTY_PASSWORD", "yes"),
        ("TOKEN_TTL", "3600"),
        ("IMAGE_PULL_SECRET", "registry"),
        ("--patch-secret", "true"),
        ("--secret", "webhook-certificate"),
        ("PROXY_PASS", "http://shop:8080"),
        ("DATABASE_URL", "postgres://shop:$(DB_PASSWORD)@db/shop"),
        ("IMAGE", "docker://registry.example.com:5000/shop@sha256:0a"),
    ],
)
def test_a_setting_is_not_taken_for_a_credential(name, value):
    assert not is_literal_credential(name, value)


def test_ill_typed_values_go_and_positions_stay():
    (data, *_) = objects("container: {args: [a, 1, b], env: [x, {name: A, value: 1}], imagePullPolicy: always}")
    before, origin = copy.deepcopy(data), loaded("").index.manifests[0].origin
    sound, findings = validate(Manifest(data, origin), None)
    (container,) = sound.spec["template"]["spec"]["containers"]
    assert (container["args"], container["env"]) == (["a", "", "b"], [{}, {"name": "A"}])
    assert container["imagePullPolicy"] == "always"
    assert (len(findings), data) == (4, before)


def test_another_projects_kind_has_only_its_metadata_checked():
    example = "Service/hello: {apiVersion: serving.knative.dev/v1, metadata: {labels: {a: 1}}, spec: {template: 1}}"
    object_set = loaded(example)
    assert [finding.message.split()[0] for finding in object_set.findings] == ["`labels.a`"]
    assert [
        manifest.name for manifest in object_set.index.manifests if not has_schema(manifest.api_version, manifest.kind)
    ] == ["hello"]


def test_a_rollout_that_borrows_its_pods_may_have_an_empty_template():
    spec = "{workloadRef: {kind: Deployment, name: shop}, template: {spec: {containers: null}}}"
    assert loaded(f"Deployment: {{}}\nRollout: {{spec: {spec}}}").findings == []


def test_without_a_version_any_known_one_will_do():
    example = "Service/3d: {}\npod: {hostnameOverride: shop}"
    assert loaded(example).findings == []
    assert len(loaded(f"{example}\nkubernetesVersion: '1.33'").findings) == 2


@pytest.mark.parametrize(
    ("api_version", "kind", "expected"),
    [
        ("cert-manager.io/v1", "ClusterIssuer", True),
        ("gateway.networking.k8s.io/v1", "GatewayClass", True),
        ("postgresql.cnpg.io/v1", "Cluster", False),
        ("cluster.x-k8s.io/v1beta1", "ClusterClass", False),
        ("example.com/v1", "Node", False),
    ],
)
def test_the_scope_of_custom_kinds(api_version, kind, expected):
    assert is_cluster_scoped(api_version, kind) is expected
