"""What a rule is, and how one is declared.

A rule is a function in any module of a category's folder. Its docstring is its page, in Markdown:

    One line that says what is wrong.

    Paragraphs on why it matters and when it does not.

    Bad:
        container: {livenessProbe: {failureThreshold: 1}}

    Good:
        container: {livenessProbe: {failureThreshold: 3}}

The examples show what differs from one healthy workload, and run as tests. tests/checks/examples.py lists their keys.
"""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rngen.diagnostics.finding import Finding, Severity, Skipped
from rngen.diagnostics.wording import closest
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container, Workload


class Category(Enum):
    """What a rule is about. `rngen explain` lists the rules under these headings, in this order."""

    AUTOSCALING = "Autoscaling"
    KEDA = "KEDA"
    PODS = "Pods and containers"
    AVAILABILITY = "Availability"
    REFERENCES = "References between objects"
    QUOTA = "Quotas and connection limits"
    API = "What the API server rejects or drops"
    REHEARSAL = "A rehearsed image"
    LIVE = "A live cluster"
    INPUT = "Input and files"
    COMMANDS = "What stops a command"
    TEAM = "Your team's rules"


class Stage(Enum):
    """When a rule's findings are made."""

    READING = auto()
    """While files are read and rendered. After an error here, objects may be missing."""
    SCHEMA = auto()
    """While each object is validated. The object is kept, without its faulty values."""
    OBJECTS = auto()
    """By a rule function, on the objects of an index."""
    LIVE = auto()
    """By a rule function, on the state of something that runs."""
    COMMAND = auto()
    """By a command, about what it was asked to do."""


class Reach(Enum):
    """How far a rule that goes through the Index looks. It lets the rule run where a workload is rendered."""

    WORKLOAD = auto()
    """It compares no workload with another. It may read the Namespace, LimitRanges and ResourceQuotas."""
    LINKED = auto()
    """If it passes on some workloads, more can fail it only through a name, a pod's labels or a budget that they share.

    The links are those that any rule has looked up, so one that returns early may rely on another's look-up.
    """
    ANY = auto()


Outcomes = Iterable[Violation | Skipped]
Subject = TypeVar("Subject")
RuleFunction = Callable[[Subject, Index], Outcomes]
_OBJECT_VIEWS = (Container, Workload, Autoscaler, Manifest, Index)


class Rule(NamedTuple):
    name: str
    severity: Severity
    category: Category
    stage: Stage
    waivable: bool
    text: str
    subject: type | None = None
    kinds: tuple[str, ...] = ()
    function: RuleFunction[Any] | None = None
    """None where the findings are made elsewhere, such as by the YAML reader."""
    reach: Reach = Reach.ANY


_RULES: dict[str, Rule] = {}


@cache
def all_rules() -> Mapping[str, Rule]:
    """Return every rule by its name. The first call imports the categories' folders, whose rules then register."""
    import_module(f"{__package__}.waivers")
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        if module.name.rpartition(".")[0] != __package__:
            import_module(module.name)
    return _RULES


def stage_of(name: str) -> Stage | None:
    """Return the stage of a rule, or None if there is no rule of this name."""
    known = all_rules().get(name)
    return known.stage if known else None


def leaves_objects_unread(finding: Finding) -> bool:
    """Return whether a finding is an error after which objects may be missing, and so unchecked."""
    return finding.severity is Severity.ERROR and stage_of(finding.rule) is Stage.READING


def rule_hint(name: str, rules: Iterable[str]) -> str:
    """Return the fix for a name that is no rule's."""
    meant = closest(name, rules)
    return f"did you mean `{meant}`?" if meant else "`rngen explain` lists the rules"


def rule(
    name: str, severity: Severity, category: Category, subject: type[Subject], *kinds: str, reach: Reach = Reach.ANY
) -> Callable[[RuleFunction[Subject]], RuleFunction[Subject]]:
    """Declare a rule that sees each Container, Workload, Autoscaler or Manifest (of `kinds`), or the Index once.

    A rule on any other type is live: it runs only on the subjects of that type that are handed to `check`.
    """

    def register(function: RuleFunction[Subject]) -> RuleFunction[Subject]:
        stage = Stage.OBJECTS if subject in _OBJECT_VIEWS else Stage.LIVE
        text = function.__doc__ or ""
        _register(Rule(name, severity, category, stage, True, text, subject, kinds, function, reach))
        return function

    return register


def page(name: str, severity: Severity, category: Category, stage: Stage, text: str, *, waivable: bool = False) -> None:
    """Declare a rule whose findings no rule function makes. Its errors cannot be waived, but its warnings can."""
    _register(Rule(name, severity, category, stage, waivable or severity is not Severity.ERROR, text))


def _register(new: Rule) -> None:
    if new.name in _RULES:
        raise ValueError(f"two rules are named {new.name}")
    _RULES[new.name] = new
