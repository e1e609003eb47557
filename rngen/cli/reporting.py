"""Findings on standard error, and the one place where failures become exit codes."""

import errno
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from rngen.diagnostics.finding import CannotRunError, Finding, InputError
from rngen.diagnostics.text import format_finding, printable, tally
from rngen.diagnostics.wording import listed

FIX_THE_INPUT = 1
COULD_NOT_RUN = 2

_MOST_FROM_A_DIRECTORY = 10


def print_findings(findings: Iterable[Finding]) -> None:
    click.echo("".join(f"{format_finding(finding)}\n" for finding in findings), err=True, nl=False)


def print_notes(notes: Iterable[str]) -> None:
    """Print each distinct note once, on standard error."""
    for note in dict.fromkeys(notes):
        click.echo(f"{click.style('note', fg='cyan', bold=True)}: {printable(note)}", err=True)


def print_layers(names: Sequence[str]) -> None:
    """Name the files that did not count as environments. The shallowest come first, as they may be meant as one."""
    if names:
        directories = [Path(name).parent for name in names]
        counts = Counter(directories)
        shown = dict.fromkeys(
            f"{counts[directory]} in {directory}{os.sep}" if counts[directory] > _MOST_FROM_A_DIRECTORY else name
            for name, directory in zip(names, directories, strict=True)
        )
        by_depth = sorted(shown, key=lambda name: name.count(os.sep))
        click.echo(printable(f"Read only as layers of other files: {listed(by_depth, most=50)}."), err=True)


@contextmanager
def error_boundary() -> Iterator[None]:
    """Print an expected failure, and exit with its code."""
    try:
        yield
    except InputError as exc:
        print_findings(exc.findings)
        click.echo(f"{tally(exc.findings)}.", err=True)
        raise click.exceptions.Exit(FIX_THE_INPUT) from None
    except (CannotRunError, OSError) as exc:
        if isinstance(exc, OSError) and exc.errno == errno.EPIPE:
            raise  # click ends quietly when the reader has gone
        click.echo(f"{click.style('error', fg='red', bold=True)}: {exc}", err=True)
        raise click.exceptions.Exit(COULD_NOT_RUN) from None
