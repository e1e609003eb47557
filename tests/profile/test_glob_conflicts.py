import pytest

from tests.rendering import web

GLOB = "extends: s/*.yaml\n"
FLAGS = "objects: {ConfigMap/flags: {apiVersion: v1, data: {%s}}}\n"
HOUSE = "archetypes: {house: {extends: %s}}\n"
IMAGE = "workloads: {web: {image: example.com/web:2}}\n"
API = "workloads: {api: {archetype: stateless-web, image: example.com/api:1}}\n"
TEAM = "defaults: {env: {TEAM: %s}}\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (web(), web("port: 3000")),
        (IMAGE, IMAGE.replace(":2", ":3")),
        (FLAGS % "a: x", FLAGS % "a: z"),
        (HOUSE % "node-api", HOUSE % "io-worker"),
        (web(), "workloads: {web: {image: example.com/pay:1, env: {A: b}}}"),
        (TEAM % "a" + web(), TEAM % "b" + API),
        (TEAM % "a" + web(), TEAM % "{secretKeyRef: {name: b, key: b}}" + API),
        ("overrides: {replicas: 2}\n" + web(), "overrides: {replicas: 3}\n" + API),
        ("quota: {pods: 20}\n" + web(), "quota: {pods: 30}\n" + API),
        ("namespace: shop\n", "namespace: pay\n"),
        ("vars: {registry: a}\n" + web("env: {A: '${{ registry }}'}"), "vars: {registry: b}\n" + API),
    ],
)
def test_a_conflict_shows_both_files(refused, write, first, second):
    write("s/a.yaml", first)
    write("s/b.yaml", second)
    text, [(rule, place)] = refused(GLOB)
    assert (rule, place.partition(":")[0]) == ("glob-conflict", "s/b.yaml")
    assert "::: s/a.yaml" in text


def test_a_service_may_not_change_a_variable_for_the_others_unless_the_environment_decides(refused, render, write):
    write("house.yaml", "vars: {registry: ours}\n")
    write("s/a.yaml", web())
    write("s/b.yaml", "vars: {registry: vendor}\n" + API)
    assert render("extends: [house.yaml, s/*.yaml]\n").kinds.count("Deployment") == 2
    write("s/a.yaml", web("env: {FROM: '${{ registry }}'}"))
    assert refused("extends: [house.yaml, s/*.yaml]\n")[1] == [("glob-conflict", "s/b.yaml:1:8")]
    assert render("extends: [house.yaml, s/*.yaml]\nvars: {registry: mirror}\n").kinds.count("Deployment") == 2


@pytest.mark.parametrize(
    ("glob", "name"), [("s/*.yaml", "s/team/api.yaml"), ("s/*.yaml", "s/api.yml"), ("s/*/a.yaml", "s/api/a.yml")]
)
def test_a_service_that_the_glob_misses_is_not_silently_an_environment(rngen, write, glob, name):
    write("pro.yaml", f"extends: {glob}\n")
    write(glob.replace("*", "web"), web())
    write(name, API)
    result = rngen("check", ".", "--strict")
    assert (result.exit_code, "layer-not-extended" in result.stdout) == (1, True)
    write(name, "namespace: api\n" + API)
    assert rngen("check", ".", "--strict").exit_code == 0


def test_a_namespace_that_a_sibling_inherits_counts(refused, write):
    write("team.yaml", "namespace: shop\n")
    write("s/a.yaml", web(top="extends: ../team.yaml"))
    write("s/b.yaml", "extends: ../team.yaml\nnamespace: pay\n")
    assert refused(GLOB)[1] == [("glob-conflict", "s/b.yaml:2:12")]


@pytest.mark.parametrize(
    ("first", "second", "top"),
    [
        (web(), IMAGE, ""),
        (web(), "workloads: {web: {image: example.com/web:2, env: {A: b}}}", ""),
        (web().replace("/web", "/old"), IMAGE, ""),
        (TEAM % "a" + web(), TEAM % "b" + IMAGE, ""),
        (web(top="namespace: a"), web(top="extends: a.yaml\nnamespace: b").replace(":1", ":2"), ""),
        (web(top="extends: b.yaml").replace(":1", ":2"), web(), ""),
        (web(top="namespace: a"), IMAGE + "namespace: b\n", "namespace: pro\n"),
        (web(top=FLAGS % "a: x"), IMAGE + FLAGS % "a: x, b: z", ""),
        (web(top=HOUSE % "node-api"), IMAGE + HOUSE % "node-api", ""),
    ],
)
def test_files_of_one_glob_may_build_on_each_other(render, write, first, second, top):
    write("s/a.yaml", first)
    write("s/b.yaml", second)
    assert render(GLOB + top).container["image"] == "example.com/web:2"


def test_files_that_are_listed_override_in_their_order(render, write):
    write("a.yaml", web())
    write("b.yaml", web().replace(":1", ":2"))
    assert render("extends: [a.yaml, b.yaml]").container["image"] == "example.com/web:2"


@pytest.mark.parametrize(
    ("first", "second", "top"),
    [
        (TEAM % "a" + web(), TEAM % "a" + API, ""),
        (TEAM % "a" + web(), TEAM % "b" + API, TEAM % "c"),
        (TEAM % "a" + web(), "extends: a.yaml\n" + TEAM % "b" + API, ""),
        (TEAM % "a" + web("env: {TEAM: own}"), TEAM % "b" + API, ""),
        (TEAM % "a", TEAM % "b" + API, ""),
    ],
)
def test_defaults_that_no_workload_loses_by_accident(rngen, write, first, second, top):
    write("s/a.yaml", first)
    write("s/b.yaml", second)
    assert rngen("render", write("pro.yaml", GLOB + top)).exit_code == 0
