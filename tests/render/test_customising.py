import pytest

from rngen.render.templating import limits as template_limits
from rngen.render.templating.environment import BUILT_IN
from tests.rendering import web

OWN_TEMPLATES = "templates: mine"


def test_a_patch_merges_named_items_and_deletes_with_null(render):
    patch = """
    env: {A: 1, B: 2, C: 3}
    patches:
      Deployment:
        spec:
          strategy: null
          template:
            spec:
              containers:
                - name: web
                  env: [{name: B, value: 1.10}, {name: A, $patch: delete}, {name: D, value: no}]
    """
    objects = render(web(patch))
    assert list(objects.env.items()) == [("B", "1.10"), ("C", "3"), ("HOME", "/tmp"), ("D", "no")]
    assert "strategy" not in objects.one("Deployment")["spec"]
    assert "# No replicas here" in objects.text


def test_rules_see_patches_and_point_at_them(refused):
    _, places = refused(web("patches:\n  HorizontalPodAutoscaler:\n    spec: {scaleTargetRef: {kind: DaemonSet}}"))
    assert {place for _, place in places} == {"pro.yaml:7:39"}


def test_a_patch_of_nothing_is_an_error_unless_it_is_for_every_workload(render, refused):
    assert "did you mean `Service`?" in refused(web("patches: {Servce: {spec: {}}}"))[0]
    assert render(web(top="defaults: {patches: {Ingress: {spec: {}}}}")).text == render(web()).text


def test_raw_objects_get_the_namespace_unless_cluster_scoped(render):
    objects = render("""
namespace: shop
objects:
  ConfigMap/flags: {apiVersion: v1, data: {a: 1.10, b: yes}}
  ClusterRole/reader: {apiVersion: rbac.authorization.k8s.io/v1}
  Widget/w: {apiVersion: example.com/v1, spec: {size: 1.5, shiny: yes}}
  Namespace/shop: {apiVersion: v1}
""")
    assert [(o["kind"], o["metadata"].get("namespace")) for o in objects] == [
        ("Namespace", None),
        ("ConfigMap", "shop"),
        ("ClusterRole", None),
        ("Widget", "shop"),
    ]
    assert objects.one("ConfigMap")["data"] == {"a": "1.10", "b": "yes"}
    assert objects.one("Widget")["spec"] == {"size": 1.5, "shiny": True}


def test_a_secret_with_values_is_refused_without_showing_them(refused):
    message, places = refused("objects:\n  Secret/db: {apiVersion: v1, stringData: {password: hunter2}}")
    assert places == [("secret-value", "pro.yaml:2:31")]
    assert "hunter2" not in message


def test_one_template_can_be_replaced(render, write):
    write("mine/service.yaml.j2", (BUILT_IN / "service.yaml.j2").read_text() + "  sessionAffinity: ClientIP\n")
    objects = render(web(top=OWN_TEMPLATES))
    assert objects.one("Service")["spec"]["sessionAffinity"] == "ClientIP"
    assert objects.one("Deployment") == render(web()).one("Deployment")


def test_a_replaced_partial_is_read_as_kubectl_reads_it(refused, write):
    write("mine/_metadata.yaml.j2", "metadata:\n  name: {{ name }}\n  labels:\n    public: y\n")
    assert "quot" in refused(web(top=OWN_TEMPLATES))[0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("x: {{ nmae }}", "'nmae' is undefined"),
        ("x: {{ name.__class__.__mro__ }}", "unsafe"),
        ("x: {{ cycler.__init__.__globals__ }}", "unsafe"),
        ("x: {{ labels.clear() }}", "unsafe"),
        ("x: {{ 1 / 0 }}", "division by zero"),
        ("{% if %}", "Expected an expression"),
        ('{% include "../pro.yaml" %}', "cannot include"),
    ],
)
def test_a_failing_template_is_an_error_at_its_line(refused, write, line, words):
    write("mine/service.yaml.j2", f'{{% include "_metadata.yaml.j2" %}}\nkind: {{{{ name }}}}\n{line}\n')
    message, places = refused(web(top=OWN_TEMPLATES))
    assert places == [("template", "mine/service.yaml.j2:3:1")]
    assert words in message


def test_a_template_that_includes_itself_is_refused(refused, write):
    write("mine/service.yaml.j2", '{% include "service.yaml.j2" %}\n' * 9)
    assert "remove the cycle" in refused(web(top=OWN_TEMPLATES))[0]


def test_a_raw_block_is_left_alone(render, write):
    note = "  annotations:\n  {% raw %}\n    note: |\n      {{ $labels.pod }}\n  {% endraw %}\n"
    write("mine/_metadata.yaml.j2", "metadata:\n  name: {{ name }}\n" + note)
    assert render(web(top=OWN_TEMPLATES)).one("Service")["metadata"]["annotations"] == {"note": "{{ $labels.pod }}\n"}


def test_a_misnamed_template_is_not_ignored(refused, write):
    write("mine/servce.yaml.j2", "")
    assert "did you mean `service.yaml.j2`?" in refused(web(top=OWN_TEMPLATES))[0]


MACROS = """
{% macro team(name) %}
  team: {{ name }}
  tier: "no"
{% endmacro %}
{% macro host(name) %}"{{ name }}.example.com"{% endmacro %}
"""


def test_an_imported_macro_stands_wherever_a_value_can(render, write):
    write("mine/macros.j2", MACROS)
    write(
        "mine/_metadata.yaml.j2",
        """{% import "macros.j2" as house %}
metadata:
  name: {{ name }}
  labels: {{ house.team("1.10") }}
  annotations:
    {{ house.team("shop") }}
    host: {{ house.host(name) }}
    url: "https://{{ house.host(name) }}/"
""",
    )
    assert render(web(top=OWN_TEMPLATES)).one("Service")["metadata"] == {
        "name": "web",
        "labels": {"team": "1.10", "tier": "no"},
        "annotations": {"team": "shop", "tier": "no", "host": "web.example.com", "url": "https://web.example.com/"},
    }


def test_an_import_keeps_nothing_from_one_object_to_the_next(render, write):
    count = "{% macro next() %}{% set state.count = state.count + 1 %}n{{ state.count }}{% endmacro %}"
    write("mine/counter.j2", "{% set state = namespace(count=0) %}\n" + count)
    metadata = "metadata:\n  name: {{ name }}\n  labels:\n    serial: {{ counter.next() }}\n"
    write("mine/_metadata.yaml.j2", '{% import "counter.j2" as counter %}\n' + metadata)
    objects = render(web(top=OWN_TEMPLATES))
    assert {objects.one(kind)["metadata"]["labels"]["serial"] for kind in objects.kinds} == {"n1"}


@pytest.mark.parametrize("line", ["x: {{ nmae }}", "{% if %}"])
def test_a_failing_macro_is_an_error_in_its_own_file(refused, write, line):
    write("mine/_macros.j2", f"{{% macro broken() %}}\n{line}\n{{% endmacro %}}\n")
    write("mine/pdb.yaml.j2", '{% from "_macros.j2" import broken %}\n\n\n{{ broken() }}\n')
    assert refused(web(top=OWN_TEMPLATES))[1] == [("template", "mine/_macros.j2:2:1")]


def test_an_import_reaches_only_templates(refused, write):
    write("mine/pdb.yaml.j2", '{% import "../pro.yaml" as profile %}\n')
    assert "there is no template `../pro.yaml`" in refused(web(top=OWN_TEMPLATES))[0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{% set a = "x" * 600000000 %}', "MiB of memory"),
        ("{% set a = name | center(10 ** 9) %}", "MiB of memory"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "runs for more than"),
        ("{% set a = 9 ** (9 ** 9) %}", "runs for more than"),
        ("# {{ name * 6000000 }}", "writes more than"),
    ],
)
def test_a_template_past_a_cap_is_refused(refused, write, monkeypatch, line, words):
    if "runs" in words:
        monkeypatch.setattr(template_limits, "MAX_CPU_SECONDS", 0.2)
    write("mine/pdb.yaml.j2", line + "\n")
    message, places = refused(web(top=OWN_TEMPLATES))
    assert places == [("limit", "mine/pdb.yaml.j2:1:1")]
    assert words in message


def test_a_null_in_a_section_deletes_the_workloads_label_from_that_object(render):
    fields = """
    labels: {team: shop, tier: web}
    annotations: {note: a}
    service: {labels: {team: null}}
    deployment: {annotations: {note: null}}
    """
    objects = render(web(fields))
    service, deployment = objects.one("Service")["metadata"], objects.one("Deployment")["metadata"]
    assert ("team" in service["labels"], service["labels"]["tier"], service["annotations"]) == (
        False,
        "web",
        {"note": "a"},
    )
    assert (deployment["labels"]["team"], "annotations" in deployment) == ("shop", False)
