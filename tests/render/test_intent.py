"""What an author writes either takes effect, or gets a message."""

import pytest

from tests.rendering import web

SIDECAR = "image: example.com/side:1, resources: {requests: {cpu: 10m, memory: 32Mi}}"
CPU_METRIC = "{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}"


def test_the_short_port_of_a_sidecar_gets_a_name_of_its_own(render):
    probe = "probes: {readiness: {tcpSocket: {}}}"
    objects = render(web(f"sidecars: {{side: {{{SIDECAR}, port: 9100, {probe}}}}}\nserviceMonitor: {{port: 9100}}"))
    side = objects.pod["containers"][1]
    assert side["ports"] == [{"name": "http-9100", "containerPort": 9100}]
    assert side["readinessProbe"] == {"tcpSocket": {"port": "http-9100"}}
    assert objects.one("ServiceMonitor")["spec"]["endpoints"] == [{"port": "http-9100"}]


@pytest.mark.parametrize(
    "fields",
    [
        f"sidecars: {{side: {{{SIDECAR}, ports: {{http: 9100}}}}}}",
        f"ports: {{http: null, app: 80}}\nsidecars: {{side: {{{SIDECAR}, port: 9100}}}}",
    ],
)
def test_a_sidecar_keeps_the_name_http_where_it_is_written_or_free(render, fields):
    assert render(web(fields)).pod["containers"][1]["ports"] == [{"name": "http", "containerPort": 9100}]


@pytest.mark.parametrize(
    ("ports", "targets"),
    [
        ("{web: 80}", ["http"]),
        ("[{port: 80}]", ["http"]),
        ("{web: 8080}", [None]),
        ("{web: {port: 80, targetPort: 3000}}", [3000]),
        ("{web: 80, metrics: 9100}", ["http", None]),
    ],
)
def test_a_service_leads_to_a_port_that_listens(render, ports, targets):
    service = render(web(f"service: {{ports: {ports}}}")).one("Service")
    assert [port.get("targetPort") for port in service["spec"]["ports"]] == targets


def test_a_service_account_that_asks_for_its_token_gets_it(render):
    asks = "serviceAccount: {automountServiceAccountToken: true}"
    assert "automountServiceAccountToken" not in render(web(asks)).pod
    assert (
        render(web(f"{asks}\npod: {{automountServiceAccountToken: false}}")).pod["automountServiceAccountToken"]
        is False
    )


def test_the_grace_period_covers_a_native_sidecar(render):
    pod = render(web(f"sidecars: {{side: {{{SIDECAR}, native: true, preStopSeconds: 60}}}}")).pod
    assert pod["terminationGracePeriodSeconds"] == 90


def test_false_switches_a_route_off(render):
    routes = "defaults: {ingress: {host: example.com}, httpRoute: {host: example.com, gateway: public}}"
    assert render(web("ingress: false\nhttpRoute: false", routes)) == render(web())


def test_a_certificate_covers_the_hosts_of_written_rules(render):
    ingress = render(web("ingress: {tlsSecret: tls, rules: [{host: example.com}]}")).one("Ingress")
    assert ingress["spec"]["tls"] == [{"hosts": ["example.com"], "secretName": "tls"}]


@pytest.mark.parametrize(
    ("fields", "column"),
    [
        ("ingress: {host: a.example.com, rules: [{host: b.example.com}]}", 21),
        ("ingress: {tlsSecret: a, tls: [{secretName: b}], host: example.com}", 26),
        ("httpRoute: {path: /a, gateway: public, rules: [{}]}", 23),
    ],
)
def test_a_short_form_is_not_lost_beside_the_full_one(refused, fields, column):
    message, places = refused(web(fields))
    assert places == [("bad-value", f"pro.yaml:5:{column}")]
    assert "has no effect beside" in message


@pytest.mark.parametrize(
    "mounts", ["[{name: tmp, readOnly: true}]", "{tmp: {readOnly: true}}", "{/tmp: {readOnly: true}}"]
)
def test_a_patch_finds_a_mount_by_name_or_path(render, mounts):
    patch = "patches: {Deployment: {spec: {template: {spec: {containers: {web: {volumeMounts: " + mounts + "}}}}}}}"
    assert render(web(patch)).container["volumeMounts"] == [{"name": "tmp", "mountPath": "/tmp", "readOnly": True}]


@pytest.mark.parametrize(
    ("fields", "rule", "mended"),
    [
        ("ports: {web: 3000}", "archetype-default", "ports: {web: 3000, http: null}"),
        ("ports: [{name: api, containerPort: 9090}]", "archetype-default", "ports: {api: 9090}\nport: 8080"),
        ("ports: {metrics: 9100, app: 3000}", "archetype-default", "ports: {metrics: 9100}"),
        (
            f"autoscaling: {{metrics: [{CPU_METRIC}]}}",
            "archetype-default",
            f"autoscaling: {{cpu: null, metrics: [{CPU_METRIC}]}}",
        ),
        ("autoscaling: {fallback: {replicas: 3}}", "left-out", ""),
    ],
)
def test_a_setting_that_will_not_do_what_it_seems_to_gets_a_warning(rngen, write, fields, rule, mended):
    warned = rngen("render", write("pro.yaml", web(fields)))
    assert (warned.exit_code, f"warning[{rule}]" in warned.stderr, "pro.yaml:5:" in warned.stderr) == (0, True, True)
    assert rngen("render", write("pro.yaml", web(mended))).stderr == ""


@pytest.mark.parametrize("layer", ["defaults", "overrides"])
def test_a_deletion_for_every_workload_asks_for_nothing(render, layer):
    deletions = "{autoscaling: {schedule: null}, service: {type: null}, sidecars: {log: {env: {A: null}}}}"
    worker = web("replicas: 2", archetype="io-worker")
    assert render(f"{worker}{layer}: {deletions}") == render(worker)


def test_a_trigger_that_ends_up_empty_is_absent(render, write):
    write("web.yaml", web("autoscaling: {triggers: {mail: {type: redis}}}"))
    assert render("extends: web.yaml\noverrides: {autoscaling: {triggers: {mail: {type: null}}}}") == render(web())


def test_a_udp_port_leaves_the_tcp_port_of_its_number(render):
    container = render(web("ports: {quic: {containerPort: 8080, protocol: UDP}}")).container
    assert [port["name"] for port in container["ports"]] == ["http", "quic"]


def test_a_job_takes_its_restart_policy_under_pod_too(render):
    job = render(web("jobs: {migrate: {pod: {restartPolicy: OnFailure}}}")).one("Job")
    assert job["spec"]["template"]["spec"]["restartPolicy"] == "OnFailure"


def test_text_keeps_its_spelling_in_custom_kinds(render):
    fields = """
    httpRoute: {gateway: public, rules: [{matches: [{headers: [{name: version, value: 1.10}]}]}]}
    autoscaling:
      triggers: {mail: {type: redis, metadata: {address: "redis:6379", listName: mail}}}
      advanced: {scalingModifiers: {formula: mail, target: 2}}
    """
    objects = render(web(fields))
    assert objects.one("HTTPRoute")["spec"]["rules"][0]["matches"][0]["headers"][0]["value"] == "1.10"
    assert objects.one("ScaledObject")["spec"]["advanced"]["scalingModifiers"]["target"] == "2"


@pytest.mark.parametrize(
    "fields",
    [
        "selector: {app: web, matchExpressions: []}",
        "selector: {matchLabels: web}",
        "selector: web",
        "ports: null\nport: 80",
    ],
)
def test_one_error_for_settings_that_do_not_fit_together(refused, fields):
    [(rule, place)] = refused(web(fields))[1]
    assert (rule, place.rpartition(":")[0]) == ("bad-value", "pro.yaml:5")


@pytest.mark.parametrize(
    ("file", "words"),
    [("pdb.yaml", "`pdb.yaml.j2`?"), ("_metdata.yaml.j2", "`_metadata.yaml.j2`?"), ("old/pdb.yaml.j2", "no templates")],
)
def test_a_template_is_not_passed_over(refused, write, file, words):
    write(f"ours/{file}", "")
    assert words in refused(web(top="templates: ours"))[0]


def test_templates_can_lie_as_they_do_in_rngen(render, write):
    write("ours/manifests/pdb.yaml.j2", "{# none #}\n")
    assert "PodDisruptionBudget" not in render(web(top="templates: ours")).kinds


def test_quotes_in_a_template_make_text(render, write):
    template = """apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ name }}-extra"
data:
  single: '{{ labels["version"] }}'
  double: "v{{ labels["version"] }}: it's {{ true }}"
  number: "{{ 1 + 1 }}"
"""
    write("ours/pdb.yaml.j2", template)
    found = render(web("labels: {version: 1.10}", "templates: ours")).one("ConfigMap", "web-extra")
    assert found["data"] == {"single": "1.10", "double": "v1.10: it's true", "number": "2"}


@pytest.mark.parametrize(
    ("fields", "lifted"),
    [
        ("securityContext: {runAsUser: 0LIFTED}", "runAsNonRoot: false"),
        ("pod: {securityContext: {runAsUser: 0LIFTED}}\njobs: {migrate: {}}", "runAsNonRoot: false"),
        ("jobs: {migrate: {pod: {securityContext: {runAsUser: 0LIFTED}}}}", "runAsNonRoot: false"),
        (f"initContainers: {{chown: {{{SIDECAR}, securityContext: {{runAsUser: 0LIFTED}}}}}}", "runAsNonRoot: false"),
        ("containerDefaults: {securityContext: {privileged: trueLIFTED}}", "allowPrivilegeEscalation: true"),
    ],
)
def test_a_privilege_that_the_archetype_would_block_is_refused(refused, render, fields, lifted):
    message, places = refused(web(fields.replace("LIFTED", "")))
    assert {place.rpartition(":")[0] for _, place in places} == {"pro.yaml:5"}
    assert lifted in message.partition(" fix: ")[2]
    assert "Deployment" in render(web(fields.replace("LIFTED", f", {lifted}"))).kinds
