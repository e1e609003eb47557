"""What a rule is, and how one is declared."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.problem import Problem

Subject = TypeVar("Subject")
Check = Callable[[Subject, Index], Iterable[Problem]]


class Rule(NamedTuple):
    name: str
    severity: Severity
    subject: type
    kinds: tuple[str, ...]
    check: Check[Any]


RULES: dict[str, Rule] = {}


def rule(name: str, severity: Severity, on: type[Subject], *kinds: str) -> Callable[[Check[Subject]], Check[Subject]]:
    """Declare a rule that sees each Container, Workload, Autoscaler or Manifest (of `kinds`), or the Index once."""

    def register(check: Check[Subject]) -> Check[Subject]:
        RULES[name] = Rule(name, severity, on, kinds, check)
        return check

    return register
