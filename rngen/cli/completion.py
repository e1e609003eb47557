"""`rngen completion`."""

import click
from click.shell_completion import get_completion_class


@click.command(
    epilog="""\b
Examples:
  rngen completion bash > ~/.local/share/bash-completion/completions/rngen
  rngen completion zsh > "${fpath[1]}/_rngen"
  rngen completion fish > ~/.config/fish/completions/rngen.fish"""
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes rngen's commands in a shell."""
    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(completion(ctx.find_root().command, {}, "rngen", "_RNGEN_COMPLETE").source())
