from pathlib import Path

import pytest

from rngen.diagnostics.finding import CannotRunError, InputError
from rngen.edit.editor import Editor
from rngen.load import Options, load
from rngen.yamlio.edits import APPEND, Edit

BASE = """\
workloads:
  api:
    archetype: stateless-web
    image: shop/api:1
    args: [serve, -v]
    env: {MODE: fast}
"""
PODS = """\
---
# none
---
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
  - name: main  # ours
    image: shop/a:1
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Pod, metadata: {name: b}, spec: {containers: [{name: main, image: shop/b:1}]}}
"""


@pytest.mark.parametrize(
    ("own", "path", "value", "after"),
    [
        ("{}", ("env", "MODE"), None, "{env: {MODE: null}}"),
        ("{env: {MODE: slow}}", ("env", "MODE"), None, "{env: {MODE: null}}"),
        ("{env: {A: a, B: b}}", ("env", "A"), None, "{env: {B: b}}"),
        ("{}", ("service",), None, "{service: null}"),
        ("{}", ("args", APPEND), "-q", "{args: [serve, -v, -q]}"),
        ("{}", ("args", 1), None, "{args: [serve]}"),
        (
            "{ports: {http: 80}}",
            ("ports", "http", "protocol"),
            "TCP",
            "{ports: {http: {containerPort: 80, protocol: TCP}}}",
        ),
    ],
)
def test_an_environment_is_edited_in_its_own_file(write, own, path, value, after):
    write("base.yaml", BASE)
    pro = write("pro.yaml", f"extends: base.yaml\nworkloads:\n  api: {own}\n")
    with Editor([pro], Options()) as editor:
        editor.edit_environment(editor.profile(pro), [Edit(("workloads", "api", *path), value)])
        editor.write()
    assert pro.read_text() == f"extends: base.yaml\nworkloads:\n  api: {after}\n"
    assert Path("base.yaml").read_text() == BASE


def set_pod_images(*images):
    with Editor(["."], Options()) as editor:
        [objects] = load(["."], Options())
        for manifest, image in zip(objects.index.manifests, images, strict=True):
            editor.edit_manifest(manifest, [Edit(("spec", "containers", "main", "image"), image)])
        editor.write()


def test_manifests_are_edited_in_their_documents(write):
    pods = write("pods.yaml", PODS)
    set_pod_images("shop/a:2", "shop/b:3")
    assert pods.read_text() == PODS.replace("a:1", "a:2").replace("b:1", "b:3")


def test_a_new_error_in_one_file_keeps_all_files_as_they_are(write):
    first, second = write("1.yaml", PODS), write("2.yaml", PODS.replace("{name: a}", "{name: c}").split("---")[2])
    before = first.read_text(), second.read_text()
    with pytest.raises(InputError) as raised:
        set_pod_images("shop/a:2", "shop/b:2", "shop/c:")
    assert [finding.rule for finding in raised.value.findings] == ["image-invalid"]
    assert (first.read_text(), second.read_text()) == before


def test_an_error_that_was_there_does_not_stop_an_edit(write):
    pods = write("pods.yaml", PODS.replace("shop/b:1", "shop/B"))
    set_pod_images("shop/a:2", "shop/B")
    assert "shop/a:2" in pods.read_text()


def test_nor_does_one_that_the_edit_moves_to_another_line(write):
    twice = "objects:\n  ConfigMap/a: {metadata: {name: b}, data: {k: v}}\n  ConfigMap/b: {data: {k: w}}\n"
    pro = write("pro.yaml", BASE + twice)
    with Editor([pro], Options()) as editor:
        editor.edit_document(editor.profile(pro).files[0].document, [Edit(("workloads", "api", "port"), 80)])
        editor.write()
    assert "port: 80" in pro.read_text()


def test_an_edit_to_a_layer_is_checked_in_the_environments(write):
    base = write("base.yaml", BASE)
    pro = write("pro.yaml", "extends: base.yaml\nnamespace: pro\n")
    with Editor([pro], Options()) as editor:
        editor.edit_document(editor.profile(pro).files[0].document, [Edit(("workloads", "api", "replicas"), "x")])
        with pytest.raises(InputError):
            editor.write()
    assert base.read_text() == BASE


def test_a_file_that_another_program_saves_meanwhile_is_kept(write):
    base = write("base.yaml", BASE)
    with Editor([base], Options()) as editor:
        editor.edit_environment(editor.profile(base), [Edit(("workloads", "api", "image"), "shop/api:2")])
        base.write_text(BASE + "# saved\n")
        with pytest.raises(CannotRunError):
            editor.write()
    assert base.read_text() == BASE + "# saved\n"
