import json

import pytest
import yaml

from rngen.diagnostics.positions import Source
from rngen.yamlio.reader import read_authored
from tests.credentials import spellings

OLD, NEW = "oldmadeup", "newmadeup"


def workloads(settings, arguments, files):
    return [
        *({"env": {name: value}} for name, value in settings),
        *({"args": items} for items in arguments),
        *({"configFiles": {"/etc/app.conf": text}} for text in files),
    ]


PRIVATE = workloads(spellings.SETTINGS, spellings.ARGUMENTS, spellings.FILES)
ORDINARY = workloads(
    spellings.ORDINARY_SETTINGS,
    [["--secret-name", "§"], ["mkdir", "-p", "§"], ["-p", "8080", "§"]],
    spellings.ORDINARY_FILES,
)


def profile(fields, word):
    filled = json.loads(json.dumps(fields, ensure_ascii=False).replace("§", word))
    return {"workloads": {"web": {"archetype": "bare", "image": "shop/web:1", **filled}}}


@pytest.fixture
def outputs(rngen, write):
    """What `diff` and `show` print when a value is changed, added and removed."""

    def run(fields):
        for name, data in (("old", profile(fields, OLD)), ("new", profile(fields, NEW))):
            write(f"{name}.yaml", json.dumps(data))
        write("none.yaml", json.dumps(profile({}, "")))
        results = [
            rngen("diff", "old.yaml", "new.yaml"),
            rngen("diff", "old.yaml", "new.yaml", "--format", "markdown"),
            rngen("show", "new.yaml"),
            rngen("diff", "none.yaml", "new.yaml"),
        ]
        assert all("web" in result.stdout for result in results), [result.output for result in results]
        return [result.output for result in results]

    return run


@pytest.mark.parametrize("fields", PRIVATE, ids=str)
def test_diff_and_show_hide_a_credential(outputs, fields):
    for output in outputs(fields):
        assert "madeup" not in output


@pytest.mark.parametrize("fields", ORDINARY, ids=str)
def test_diff_and_show_print_an_ordinary_value(outputs, fields):
    for output in outputs(fields)[:3]:
        assert NEW in output


@pytest.mark.parametrize("fields", PRIVATE, ids=str)
@pytest.mark.parametrize("flow", [False, True], ids=["block", "flow"])
def test_findings_hide_a_credential(rngen, write, fields, flow):
    data = profile(fields, NEW)
    data["workloads"]["web"]["replicaz"] = 1
    text = yaml.safe_dump(data, default_flow_style=flow, width=1000)
    for broken in (text, text.replace(NEW, f"{NEW}\x01")):
        result = rngen("check", write("pro.yaml", broken))
        assert result.exit_code == 1
        assert "madeup" not in result.output


@pytest.mark.parametrize("style", ["text", "json", "sarif", "github"])
@pytest.mark.parametrize(
    "fields",
    [
        "env:\n      DB_PASSWORD: *madeup",
        "env:\n      DB_PASSWORD: !madeup",
        "env:\n      DB_PASSWORD: a: madeup",
        'env:\n      DB_PASSWORD: "madeup',
        "env:\n      DB_PASSWORD: madeup\n      DB_PASSWORD: madeup",
        "env:\n      - name: DB_PASSWORD\n        value: @madeup",
        "env: [DB_PASSWORD=madeup]",
        "env: DB_PASSWORD=madeup",
        "env: {DB_PASSWORD: {secretKeyRef: madeup}}",
        "env:\n      DB_PASSWORD: {madeup}",
        "env:\n      DB_PASSWORD: {madeup: a}",
        "password: madeup",
        "port: postgres://shop:madeup@db",
    ],
)
def test_a_mistake_beside_a_credential_does_not_print_it(rngen, write, fields, style):
    write("pro.yaml", f"workloads:\n  web:\n    archetype: bare\n    image: shop/web:1\n    {fields}\n")
    result = rngen("check", "pro.yaml", "--format", style)
    assert result.exit_code == 1
    assert "madeup" not in result.output


def test_a_workload_with_a_sensitive_name_keeps_its_excerpt(rngen, write):
    write("pro.yaml", "workloads:\n  token:\n    archetype: bare\n    image: auth:1\n    replicas: many\n")
    assert "replicas: many" in rngen("check", "pro.yaml").output


def test_a_quota_on_secrets_and_a_mount_of_them_show(rngen, write):
    fields = "volumes: {secrets: {secret: {secretName: shop}}}, volumeMounts: {secrets: /private}"
    write("pro.yaml", f"quota: {{secrets: 12}}\nworkloads: {{web: {{archetype: bare, image: web:1, {fields}}}}}")
    output = rngen("show", "pro.yaml").stdout
    assert "/private" in output
    assert "(hidden)" not in output


def test_show_hides_a_secrets_values(rngen, write):
    write("pro.yaml", "objects: {Secret/db: {apiVersion: v1, type: Opaque, stringData: {k: madeup}}}")
    output = rngen("show", "pro.yaml").stdout
    assert "Opaque" in output
    assert "madeup" not in output


def test_an_external_secrets_key_is_no_credential(rngen, write):
    for name in ("old", "new"):
        spec = {"data": [{"secretKey": f"{name}-dsn", "remoteRef": {"key": f"shop/{name}"}}]}
        data = {"apiVersion": "external-secrets.io/v1", "kind": "ExternalSecret", "metadata": {"name": "db"}}
        write(f"{name}.yaml", json.dumps(data | {"spec": spec}))
    imported = rngen("import", "new.yaml", "-o", "pro.yaml")
    assert imported.exit_code == 0
    assert "credential" not in imported.output
    for output in (rngen("diff", "old.yaml", "new.yaml").stdout, rngen("show", "pro.yaml").stdout):
        assert "new-dsn" in output
        assert "shop/new" in output


@pytest.mark.parametrize(
    "fields",
    [
        {"command": ["redis-cli"], "args": ["-a", "§"]},
        {"args": ["mysql", "-h", "db", "-p§"]},
        {"configFiles": {"/etc/pgbouncer/userlist.txt": '"shop" "§" ; the only user'}},
        {"configFiles": {"/root/.pgpass": "db:543:shop:shop:§"}},
    ],
    ids=str,
)
def test_diff_and_show_go_by_the_program_or_the_file(outputs, fields):
    for output in outputs(fields):
        assert "madeup" not in output


def test_a_misspelt_source_of_a_credential_is_named(rngen, write):
    write("pro.yaml", json.dumps(profile({"env": {"DB_PASSWORD": {"secretKeyRev": {"name": "a", "key": "b"}}}}, "")))
    assert "did you mean `secretKeyRef`?" in rngen("check", "pro.yaml").output


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("passwords:\n  first: 1\n  second: 2\n  orders: hunter2hunter2\n", ("passwords", "orders")),
        ("setting:\n  other: 1\n  name: DB_PASSWORD\n  value: hunter2hunter2\n", ("setting", "value")),
        ("setting:\n  other: 1\n  value: hunter2hunter2\n  name: DB_PASSWORD\n", ("setting", "value")),
        ("a:\n  b:\n    - --password\n    - &it hunter2hunter2\n  c:\n    d: *it\n", ("a", "c", "d")),
        ("passwords: &all\n  first: 1\n  orders: hunter2hunter2\nother: *all\n", ("other", "orders")),
    ],
)
def test_an_excerpt_hides_a_value_that_only_a_line_outside_its_entry_gives_away(text, path):
    (document,) = read_authored(Source("pro.yaml", text))
    _, line = document.locate(path).excerpt[-1]
    assert line.endswith("(hidden)")
    assert "hunter2" not in line
