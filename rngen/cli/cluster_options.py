"""The options that choose a cluster and a namespace, spelt as kubectl spells them."""

import re

import click


def _namespace(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    # An empty one, as from an unset variable, would silently mean the context's namespace.
    if name is not None and not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", name):
        raise click.BadParameter("a namespace's name has up to 63 lowercase letters, digits and `-`")
    return name


def _context(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name == "":
        raise click.BadParameter("it is empty; leave the option out to use the current context")
    return name


namespace_option = click.option("-n", "--namespace", callback=_namespace, help="Default: the context's namespace.")
context_option = click.option("--context", callback=_context, help="A kubeconfig context. Default: the current one.")
