"""Real pre-commit runs the hook that `init` writes, and those that this project offers."""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.scaffolding import ENVIRONMENTS, commit, run, succeed
from tests.support import PROJECT, program

SERVICE = Path("profiles/services/example.yaml")


@pytest.fixture
def pre_commit(tmp_path):
    def pre_commit(**variables):
        home = str(tmp_path / "pre-commit")
        return run(program("pre-commit"), "run", check=False, PRE_COMMIT_HOME=home, **variables)

    return pre_commit


def test_the_generated_hook_needs_no_download_and_sees_a_deletion(shop, pre_commit):
    commit()
    assert "Passed" in pre_commit(PIP_NO_INDEX="1").stdout
    run("git", "rm", SERVICE)
    result = pre_commit(PIP_NO_INDEX="1")
    assert (result.returncode, "missing-file" in result.stdout) == (1, True)


def test_this_projects_hooks_install_and_run(rngen, shop, pre_commit):
    project = shop.parent / "rngen"
    for name in ("rngen", "templates"):
        shutil.copytree(PROJECT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md"):
        shutil.copy(PROJECT / name, project)
    commit(project)
    revision = run("git", "rev-parse", "HEAD", cwd=project).stdout.strip()
    hooks = [{"id": hook["id"]} for hook in yaml.safe_load((project / ".pre-commit-hooks.yaml").read_text())]
    config = {"repos": [{"repo": str(project), "rev": revision, "hooks": hooks}]}
    Path(".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    succeed(rngen("render", *ENVIRONMENTS, "-o", "output", "--kustomize"))
    commit()
    result = pre_commit(PIP_COMPILE="0")
    assert result.stdout.count("Passed") == len(hooks), result.stdout

    SERVICE.write_text(SERVICE.read_text() + "    preStopSeconds: 0\n")
    run("git", "add", SERVICE)
    result = pre_commit()
    assert result.stdout.count("Failed") == len(hooks)
    assert "no-prestop" in result.stdout
    assert "out of date" in result.stdout
