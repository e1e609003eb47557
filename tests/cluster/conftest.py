import pytest
from click.testing import CliRunner

from rngen.cli.main import cli


@pytest.fixture(scope="session")
def rngen_in():
    """Run the command line in this process, with the environment of a control plane."""
    return lambda env, *arguments: CliRunner(env=env).invoke(cli, list(map(str, arguments)), catch_exceptions=False)
