"""The pages on adopting rngen, followed from top to bottom."""

import re
from pathlib import Path

from tests.scaffolding import run
from tests.support import PROJECT, program


def follow(page, **variables):
    """Run each shell block, and write each other block that starts with a path. Gives the blocks as they are done."""
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", (PROJECT / "docs" / page).read_text(), re.M | re.S):
        if language == "sh":
            yield text, run("bash", "-eo", "pipefail", "-c", text, **variables).stdout
        elif named := re.match(r"(?:#|//) (\S+/\S+)\n", text):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(text.removeprefix(named[0]))


def test_start_then_gitops(tmp_path, monkeypatch):
    program("kustomize")
    monkeypatch.chdir(tmp_path)
    assert len(list(follow("start.md"))) > 1
    assert Path("apps/orders/Dockerfile").exists()
    assert "owner: payments" in Path("profiles/services/billing.yaml").read_text()
    assert len(list(follow("gitops.md"))) > 1
    assert "orders:1.4.0" in Path("output/pro/orders.yaml").read_text()


def test_from_helm_rolls_no_pod_until_the_archetype_and_never_dips(control_plane, tmp_path, monkeypatch):
    program("helm")
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    homes = {f"HELM_{kind}_HOME": str(tmp_path / kind) for kind in ("CACHE", "CONFIG", "DATA")}
    specs, printed = [], ""
    for _, output in follow("from-helm.md", **control_plane.env, **homes):
        specs.append(control_plane.api("GET", "/apis/apps/v1/namespaces/shop-pro/deployments/shop-web")["spec"])
        printed += output
    *before, last = specs
    assert all(spec == specs[0] for spec in before)
    assert (last["replicas"], last["selector"]) == (3, specs[0]["selector"])
    (container,) = last["template"]["spec"]["containers"]
    assert [port["containerPort"] for port in container["ports"]] == [8080]
    assert "httpGet" not in container["livenessProbe"]
    assert "hand over first" in printed
    assert control_plane.api("GET", "/api/v1/namespaces/shop-pro/secrets")["items"] == []
    assert control_plane.api("GET", "/apis/autoscaling/v2/namespaces/shop-pro/horizontalpodautoscalers/shop-web")
