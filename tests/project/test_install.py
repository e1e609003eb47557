import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.rendering import web
from tests.support import PROJECT, RNGEN, program


def run(*command, **keywords):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The files that go into the package, as a repository of their own."""
    source = tmp_path / "source"
    for name in ("rngen", "templates"):
        shutil.copytree(PROJECT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(PROJECT / name, source)
    return source


def wheel(source):
    run(sys.executable, "-m", "build", "--outdir", "dist", source)
    return next((source.parent / "dist").glob("*.whl"))


def git_url(source):
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "."],
    ):
        run(program("git"), "-C", source, *step)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_it_works_when_installed_outside_the_checkout(write, source, tmp_path, package):
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "installed", package(source))
    shutil.rmtree(source)
    # -S keeps the checkout's editable install out of reach; the dependencies come through PYTHONPATH.
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "installed"), sysconfig.get_path("purelib")])}
    installed = [sys.executable, "-S", "installed/bin/rngen"]
    assert run(*installed, "render", write("pro.yaml", web()), env=env) == run(*RNGEN, "render", "pro.yaml")
    run(*installed, "init", "fresh", "--no-input", env=env)
    assert (tmp_path / "fresh/profiles/pro.yaml").is_file()
