"""`set-image` with variables, companions and raw objects, and as a promotion."""

from pathlib import Path

import pytest
import yaml

DIGEST = "sha256:" + "a" * 64
SERVICES = """
archetypes:
  house: {extends: stateless-web, image: "${{ registry }}/${{ name }}:${{ version }}"}
workloads:
  web:
    archetype: house
    vars: {version: 1}
    jobs: {migrate: {image: "${{ registry }}/web:1"}, seed: {image: "${{ registry }}/seed:${{ tag }}"}}
    sidecars: {proxy: {image: example.com/proxy:7, resources: {requests: {cpu: 10m, memory: 16Mi}}}}
  worker: {archetype: io-worker, like: web, replicas: 1}
  api: {archetype: house, image: "${{ registry }}/api:1"}
objects:
  Pod/debug:
    apiVersion: v1
    spec: {containers: [{name: shell, image: "${{ registry }}/web:1", command: [sh]}]}
"""


@pytest.fixture
def set_image(rngen, write):
    """Run the command on pro.yaml, and give what the file has gained."""
    write("services/all.yaml", SERVICES)
    for name in ("pre", "pro"):
        write(f"{name}.yaml", f"extends: services/*.yaml\nnamespace: {name}\nvars: {{registry: {name}.example.com}}\n")

    def set_image(*arguments, file="pro.yaml"):
        set_image.result = rngen("set-image", file, *arguments)
        assert set_image.result.exit_code == 0, set_image.result.output
        written = yaml.safe_load(Path(file).read_text())
        return {key: written[key] for key in ("workloads", "objects") if key in written}

    return set_image


def test_a_version_goes_into_its_variable_and_companions_follow(set_image):
    web = {"vars": {"version": "2"}, "jobs": {"migrate": {"image": "${{ registry }}/web:2"}}}
    assert set_image("web=:2") == {"workloads": {"web": web}}
    assert "worker: pro.example.com/web:1 -> pro.example.com/web:2" in set_image.result.stdout
    assert "web/seed: pro.example.com/seed:1 -> pro.example.com/seed:2" in set_image.result.stdout
    assert "`Pod/debug/shell` still runs pro.example.com/web:1" in set_image.result.stderr


@pytest.mark.parametrize(
    ("argument", "text"),
    [
        ("api=:2", "${{ registry }}/api:2"),
        (f"api=@{DIGEST}", f"${{{{ registry }}}}/api@{DIGEST}"),
        ("api=pro.example.com/other:2", "${{ registry }}/other:2"),
        ("api=pro.example.community/api:2", "pro.example.community/api:2"),
        ("worker=:2", "${{ registry }}/web:2"),
    ],
)
def test_the_variables_of_a_reference_stay(set_image, argument, text):
    assert set_image(argument) == {"workloads": {argument.partition("=")[0]: {"image": text}}}


def test_a_services_own_file_need_not_know_its_variables(set_image):
    assert set_image("api=:2", file="services/all.yaml")["workloads"]["api"]["image"] == "${{ registry }}/api:2"


def test_a_version_that_workloads_share_is_set_where_it_stands(set_image, write):
    workload = '{archetype: stateless-web, image: "example.com/%s:${{ v }}"}'
    write("one.yaml", f"vars: {{v: 1}}\nworkloads: {{a: {workload % 'app'}, b: {workload % 'app'}}}\n")
    assert "vars" not in set_image("a=:2", file="one.yaml")["workloads"]["a"]
    assert "b: example.com/app:1 -> example.com/app:2" in set_image.result.stdout
    write("two.yaml", f"vars: {{v: 1}}\nworkloads: {{a: {workload % 'app'}, b: {workload % 'other'}}}\n")
    assert set_image("a=:2", file="two.yaml")["workloads"]["a"]["vars"] == {"v": "2"}


@pytest.mark.parametrize("name", ["Pod/debug", "Pod/debug/shell"])
def test_a_raw_object_keeps_the_rest_of_its_container(set_image, rngen, name):
    set_image(f"{name}=:2")
    pod = next(yaml.safe_load_all(rngen("render", "pro.yaml").stdout))
    assert pod["spec"]["containers"] == [{"name": "shell", "image": "pro.example.com/web:2", "command": ["sh"]}]


def test_a_variable_from_the_command_line_would_win(set_image, rngen):
    result = rngen("set-image", "pro.yaml", "web=:2", "--var", "version=9")
    assert (result.exit_code, "would run pro.example.com/web:9" in result.stderr) == (1, True)


def test_a_promotion_takes_versions_and_keeps_the_registry(set_image, rngen):
    promoted = set_image("web=:2", "web/proxy=:8", "api=:3", "Pod/debug=:4", file="pre.yaml")
    assert set_image("--from", "pre.yaml", "api") == {"workloads": {"api": {"image": "${{ registry }}/api:3"}}}
    assert set_image("--from", "pre.yaml") == promoted
    assert rngen("diff", "pre.yaml", "pro.yaml", "--var", "registry=example.com").exit_code == 0
    set_image("--from", "pre.yaml")
    assert set_image.result.stdout == "pro.yaml runs the versions of pre.yaml already.\n"


def test_a_promotion_takes_no_version_of_another_program(set_image, rngen):
    set_image("api=example.com/mock:9", file="pre.yaml")
    assert set_image("--from", "pre.yaml") == {}
    assert "another image in pre.yaml" in rngen("set-image", "pro.yaml", "--from", "pre.yaml", "api").stderr


@pytest.mark.parametrize("names", [[], ["pro-api"]])
def test_a_promotion_pairs_workloads_whose_names_differ_by_a_variable(rngen, write, names):
    write("api.yaml", "workloads:\n  ${{ environment }}-api: {archetype: node-api, image: 'api:${{ version }}'}\n")
    for name, version in (("pre", 2), ("pro", 1)):
        write(f"{name}.yaml", f"extends: api.yaml\nnamespace: {name}\nvars: {{version: {version}}}\n")
    assert rngen("set-image", "pro.yaml", "--from", "pre.yaml", *names).stdout == "pro-api: api:1 -> api:2\n"


def test_a_promotion_with_nothing_in_common_fails(rngen, write):
    for name in ("pre", "pro"):
        write(f"{name}.yaml", f"workloads:\n  {name}-api: {{archetype: node-api, image: 'api:{name}'}}\n")
    result = rngen("set-image", "pro.yaml", "--from", "pre.yaml")
    assert (result.exit_code, "nothing to promote" in result.stderr) == (1, True)
