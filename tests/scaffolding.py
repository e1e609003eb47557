"""What the tests of scaffolds and pipeline examples share."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support import SEARCH_PATH

ARCHETYPES = ["stateless-web", "node-api", "static-nginx", "io-worker", "cron-shaped"]
ENVIRONMENTS = ["profiles/dev.yaml", "profiles/pre.yaml", "profiles/pro.yaml"]


@pytest.fixture
def shop(rngen, tmp_path, monkeypatch):
    """A fresh repository, as the working directory."""
    succeed(rngen("init", tmp_path / "shop", "--no-input"))
    monkeypatch.chdir(tmp_path / "shop")
    return tmp_path / "shop"


def succeed(result):
    assert result.exit_code == 0, result.output
    return result


def tree(directory="."):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def objects(text, name):
    return {found["kind"]: found for found in yaml.safe_load_all(text) if found and found["metadata"]["name"] == name}


def run(*command, cwd=".", check=True, **variables):
    """Run a program with the project's tools on its PATH, and none of the user's git settings."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    identity = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    environment = inherited | identity | {"PATH": SEARCH_PATH, "GIT_CONFIG_GLOBAL": os.devnull} | variables
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def commit(directory="."):
    run("git", "init", "-b", "main", cwd=directory)
    run("git", "add", "-A", cwd=directory)
    run("git", "commit", "-m", "Change", cwd=directory)


def run_step(workflow, name, **variables):
    """Run a step's script as GitHub does. Only `shell: bash` gets `pipefail`."""
    (job,) = yaml.safe_load(Path(workflow).read_text())["jobs"].values()
    step = next(step for step in job["steps"] if step.get("name") == name)
    assert step.get("env", {}).keys() <= variables.keys()
    flags = ["-eo", "pipefail"] if step.get("shell") == "bash" else ["-e"]
    return run("bash", *flags, "-c", step["run"], check=False, **variables)
