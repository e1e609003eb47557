"""What a rule is, and how one is declared.

A rule is a function in any module under `rngen.rules`. Its docstring is its page, in Markdown:

    One line that says what is wrong.

    Paragraphs on why it matters and when it does not.

    Bad:
        container: {livenessProbe: {failureThreshold: 1}}

    Good:
        container: {livenessProbe: {failureThreshold: 3}}

The examples show what differs from one healthy workload, and run as tests. tests/rules/examples.py lists their keys.
"""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.problem import Problem


class Unjudged(NamedTuple):
    """Something that a rule could not decide from its input. `check` lists it, grouped by reason."""

    subject: str
    reason: str
    """The same words for every subject, such as `the scale target is not in the input`."""


Outcomes = Iterable[Problem | Unjudged]
Subject = TypeVar("Subject")
Check = Callable[[Subject, Index], Outcomes]


class Rule(NamedTuple):
    name: str
    severity: Severity
    text: str
    module: str
    subject: type | None = None
    kinds: tuple[str, ...] = ()
    check: Check[Any] | None = None
    """None where the findings are made elsewhere, such as by the YAML reader."""

    @property
    def is_waivable(self) -> bool:
        """Input that cannot be read has to be corrected, and what is wrong with a live cluster is no setting."""
        return self.check is not None and self.module.startswith(f"{__package__}.")


RULES: dict[str, Rule] = {}


def rule(name: str, severity: Severity, on: type[Subject], *kinds: str) -> Callable[[Check[Subject]], Check[Subject]]:
    """Declare a rule that sees each Container, Workload, Autoscaler or Manifest (of `kinds`), or the Index once.

    A rule on any other type runs only on the subjects that are handed to `judge`, as live state is.
    """

    def register(check: Check[Subject]) -> Check[Subject]:
        _register(Rule(name, severity, check.__doc__ or "", check.__module__, on, kinds, check))
        return check

    return register


def page(name: str, severity: Severity, module: str, text: str) -> None:
    """Give a page to findings that no rule function makes. `module` is `__name__`. Examples are optional."""
    _register(Rule(name, severity, text, module))


def _register(new: Rule) -> None:
    if new.name in RULES:
        raise ValueError(f"two rules are named {new.name}")
    RULES[new.name] = new


@cache
def discover(package: str = "rngen.rules") -> None:
    """Import every module of a package, so that its rules register themselves."""
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)
