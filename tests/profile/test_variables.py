import json
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from rngen.profile.schema.validator import json_schema
from rngen.profile.variables.syntax import escape
from rngen.yamlio.writer import dump
from tests.rendering import web

HOUSE = """
environment: eu/pro
namespace: shop-${{ stage }}
vars: {registry: registry.example.com, domain: shop.example.com, stage: live, host: "${{ name }}.${{ domain }}"}
archetypes:
  house:
    extends: node-api
    image: ${{ registry }}/${{ name }}:${{ version }}
    env: {RELEASE: "${{ tag }}", PLACE: "${{namespace}} in ${{ environment }}"}
    ingress: {host: "${{ host }}"}
    objects:
      ExternalSecret/${{ name }}:
        apiVersion: external-secrets.io/v1
        spec: {dataFrom: [{extract: {key: "apps/${{ name }}"}}]}
workloads:
  web: {archetype: house, vars: {version: 2.10}}
"""


def test_a_house_archetype(render):
    objects = render(HOUSE)
    assert objects.container["image"] == "registry.example.com/web:2.10"
    assert objects.env.items() >= {"RELEASE": "2.10", "PLACE": "shop-live in eu/pro"}.items()
    assert objects.one("Ingress")["spec"]["rules"][0]["host"] == "web.shop.example.com"
    assert objects.one("ExternalSecret", "web")["spec"] == {"dataFrom": [{"extract": {"key": "apps/web"}}]}
    assert {found["metadata"]["namespace"] for found in objects} == {"shop-live"}


def test_an_editor_accepts_variables():
    Draft202012Validator(json_schema()).validate(yaml.safe_load(HOUSE))


@pytest.mark.parametrize(
    ("field", "value"),
    [("imagePullPolicy: X", "Always"), ("service: {type: X}", "NodePort"), ("pod: {dnsPolicy: X}", "Default")],
)
def test_an_editor_accepts_a_variable_for_one_of_kubernetes_choices(render, field, value):
    editor = Draft202012Validator(json_schema())
    profile = web(field.replace("X", '"${{ choice }}"'), top=f"vars: {{choice: {value}}}")
    assert value in render(profile).text
    assert editor.is_valid(yaml.safe_load(profile))
    assert not editor.is_valid(yaml.safe_load(web(field)))


@pytest.mark.parametrize(("options", "expected"), [([], "shop-jobs"), (["--namespace", "trial"], "trial-jobs")])
def test_a_workloads_namespace_can_build_on_the_profiles(render, options, expected):
    fields = 'namespace: ${{ namespace }}-jobs\nargs: ["${{ namespace }}"]'
    objects = render(web(fields, top="namespace: shop\nvars: {}"), *options)
    assert {found["metadata"]["namespace"] for found in objects} == {expected}
    assert objects.container["args"] == [expected]


def test_a_namespace_that_is_built_so_is_still_checked(refused):
    _, places = refused(web("namespace: ${{ namespace }}-jobs", top=f"namespace: {'a' * 63}\nvars: {{}}"))
    assert places[0][1] == "pro.yaml:5:16"


def test_the_strongest_definition_wins(render):
    profile = """
vars: {a: top, b: top, c: top, d: top}
archetypes: {house: {extends: stateless-web, vars: {b: archetype, c: archetype, d: archetype}}}
workloads:
  web:
    archetype: house
    image: example.com/web:1
    vars: {c: workload, d: workload}
    args: ["${{ a }} ${{ b }} ${{ c }} ${{ d }}"]
"""
    assert render(profile, "--var", "d=flag").container["args"] == ["top archetype workload flag"]


def test_a_preview_from_the_command_line(rngen, write):
    write("preview.yaml", HOUSE.replace("eu/pro", "pr-${{ number }}"))
    result = rngen("render", "preview.yaml", "--var", "number=12", "--namespace", "pr-12", "-o", "output")
    assert result.exit_code == 0, result.stderr
    assert "value: pr-12 in pr-12" in Path("output/pr-12/web.yaml").read_text()


def test_the_environment_is_not_inherited(rngen, write):
    write("pro.yaml", HOUSE)
    write("standby.yaml", "extends: pro.yaml")
    assert rngen("render", "pro.yaml", "standby.yaml", "-o", "output").exit_code == 0
    assert sorted(str(path) for path in Path("output").rglob("web.yaml")) == [
        "output/eu/pro/web.yaml",
        "output/standby/web.yaml",
    ]


def test_two_environments_cannot_share_a_directory(rngen, write):
    result = rngen("render", write("eu/pro.yaml", web()), write("us/pro.yaml", web()), "-o", "output")
    assert result.exit_code == 2
    assert "give each an `environment`" in result.stderr


@pytest.mark.parametrize("value", ["../up", "/etc", "a/../b", ".git", "", "${{ x }}"])
def test_no_variable_leads_out_of_the_output_directory(refused, value):
    for top in ("environment: ${{ x }}", "  ${{ x }}: {archetype: bare, image: example.com/x:1}"):
        assert refused(web() + top, "--var", f"x={value}")[1][0][0] == "variable"


def test_a_key_merges_with_the_one_that_it_comes_to(render):
    own = "objects: {ExternalSecret/web: {spec: {refreshInterval: 1h}}}, vars:"
    assert render(HOUSE.replace("house, vars:", f"house, {own}")).one("ExternalSecret")["spec"].keys() == {
        "dataFrom",
        "refreshInterval",
    }


def test_a_selector_with_a_variable_still_replaces(render):
    profile = web('selector: {app: "${{ name }}"}', top="vars: {}\ndefaults: {selector: {tier: front}}")
    assert render(profile).one("Deployment")["spec"]["selector"] == {"matchLabels": {"app": "web"}}


def test_text_that_is_replaced_needs_no_variables(render):
    assert render(HOUSE.replace("vars: {version: 2.10}", "image: example.com/web:3")).env["RELEASE"] == "3"


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8")) | st.from_regex(r"[$ {}a:#\n'1.-]*|no|089|1e3|~", fullmatch=True))
def test_a_value_comes_back_as_text(render, value):
    fields = 'args: ["${{ a }}", "${{ b }}"]\nobjects: {Widget/w: {apiVersion: example.com/v1, spec: {a: "${{ a }}"}}}'
    fields += '\nenv: {A: "${{ a }}"}\nannotations: {a: "${{ b }}"}\nconfigFiles: {/etc/a.txt: "${{ a }}"}'
    objects = render(web(fields, top=dump({"vars": {"a": escape(value)}})), f"--var=b={value}")
    assert objects.container["args"] == [value, value]
    assert objects.one("Widget")["spec"] == {"a": value}
    assert objects.env["A"] == objects.one("ConfigMap")["data"]["a.txt"] == value
    assert objects.one("Service")["metadata"]["annotations"] == {"a": value}


def test_an_escape_is_a_literal(render):
    profile = web('args: ["$${{ github.sha }} $${A} ${A} {{ a }}"]', top="vars: {}")
    assert render(profile).container["args"] == ["${{ github.sha }} $${A} ${A} {{ a }}"]


def test_without_vars_text_stays_and_draws_a_warning(rngen, write):
    result = rngen("render", write("pro.yaml", web('args: ["${{ name }}", "$${{ a }}", "${{ github.sha }}"]')))
    assert result.exit_code == 0
    assert all(f'"{text}"' in result.stdout for text in ("${{ name }}", "$${{ a }}", "${{ github.sha }}"))
    assert result.stderr.count("warning[variable-not-substituted]") == 1


def test_a_misspelt_flag_draws_a_warning(rngen, write):
    result = rngen("check", write("pro.yaml", HOUSE), "--var", "verison=3", "--strict")
    assert result.exit_code == 1
    assert "did you mean `version`?" in result.stdout


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("{{ registry }}/", "{{ regsitry }}/", "8:12", "did you mean `registry`?"),
        ("{{ registry }}/", "{{ registry | lower }}/", "8:12", "with no expression"),
        ("{{ domain }}", "{{ host }}", "4:85", "host -> host"),
        ("stage: live", "stage: Live", "3:12", "is not a valid name"),
        ("stage: live", 'stage: live, unused: "${{ nothing }}"', "4:87", "there is no variable `nothing`"),
        ("stage: live", "stage: live, tag: v1", "4:79", "is built in"),
        ("stage: live", 'stage: "${{ name }}"', "4:73", "exists only in a workload"),
        (":${{ version }}", "", "9:20", "has no tag"),
        (":${{ version }}", ":${{ tag }}", "8:12", "tag -> tag"),
        ('host: "${{ host }}"', "host: ${{ host }}", "10:23", "a variable needs quotes"),
        ("extends: node-api", "extends:\xa0node-api", "7:13", "non-breaking space"),
        ("vars: {version", 'replicas: "${{ n }}", vars: {version', "16:37", "stands only in text"),
        ("env: {", 'env: {web: a, "${{ name }}": b, ', "9:19", "appears twice"),
    ],
)
def test_a_fault_has_its_place_and_cause(refused, old, new, place, words):
    message, places = refused(HOUSE.replace(old, new))
    assert places[0][1] == f"pro.yaml:{place}"
    assert words in message


def test_every_workload_that_lacks_a_variable_is_named_in_one_run(refused):
    message, _ = refused(HOUSE + "  api: {archetype: house}\n  admin: {archetype: house}\n")
    assert "`version` is not set for `api`" in message
    assert "`version` is not set for `admin`" in message


def test_variables_cannot_grow_without_bound(refused):
    doubling = {f"v{n + 1}": f"${{{{ v{n} }}}}" * 9 for n in range(30)}
    assert "add more than" in refused(web(top=dump({"vars": {"v0": "x"} | doubling})))[0]


def test_a_finding_shows_the_value_and_its_variables(rngen, write):
    result = rngen("check", write("pro.yaml", HOUSE.replace("shop.example.com", "Shop_Example")), "--format", "json")
    [finding] = [found for found in json.loads(result.stdout)["findings"] if found["severity"] == "error"]
    assert finding["line"] == 10
    assert [(place["line"], place["column"]) for place in finding["variables"]] == [(4, 81), (4, 48)]
    assert "::: pro.yaml:4:48" in rngen("check", "pro.yaml").stdout


def test_a_finding_leads_through_a_key_with_a_variable(refused):
    faulty = "      ConfigMap/${{ name }}:\n        apiVersion: v1\n        dta: {}\nworkloads:"
    assert refused(HOUSE.replace("workloads:", faulty))[1] == [("unknown-field", "pro.yaml:17:9")]


def test_a_file_from_disk_is_substituted_only_if_asked(render, refused, write):
    write("app.conf", "a\nserver ${{ name }};\n")
    files = "configFiles: {/a: {file: app.conf}, /b: {file: app.conf, substitute: true}}"
    data = render(web(files, top="vars: {}")).one("ConfigMap")["data"]
    assert data == {"a": "a\nserver ${{ name }};\n", "b": "a\nserver web;\n"}
    write("app.conf", "a\nserver ${{ nmae }};\n")
    assert refused(web(files, top="vars: {}"))[1] == [("variable", "app.conf:2:8")]


def test_show_gives_each_variable_and_where_it_was_set(rngen, write):
    write("pro.yaml", HOUSE)
    lines = [" ".join(line.split()) for line in rngen("show", "pro.yaml", "--var", "domain=x.org").stdout.splitlines()]
    assert "image: registry.example.com/web:2.10 # archetype house, pro.yaml:8" in lines
    assert {'version: "2.10" # pro.yaml:16', "domain: x.org # --var", "host: web.x.org # pro.yaml:4"} <= set(lines)
    shown = json.loads(rngen("show", "pro.yaml", "--format", "json").stdout)
    assert (shown["environment"], shown["workloads"]["web"]["vars"]["version"]) == ("eu/pro", "2.10")
    assert {"path": ["namespace"], "layer": "", "file": "pro.yaml", "line": 3} in shown["sources"]


def test_a_variable_without_its_dollar_draws_a_warning_but_another_programs_template_does_not(rngen, write):
    fields = """
        env: {HOST: "api.{{ domain }}", LEGEND: "{{ pod }} in {{ domain }}"}
        podAnnotations: {example.com/template: "{{ domain }}"}"""
    result = rngen("check", write("pro.yaml", web(fields, top="vars: {domain: example.com}")), "--format=json")
    [finding] = json.loads(result.stdout)["findings"]
    assert (finding["rule"], finding["fix"]) == ("variable-not-substituted", "write `${{ domain }}`")
