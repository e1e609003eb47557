"""A rule's docstring as its `explain` page and its entry in the reference."""

import re
from inspect import cleandoc
from textwrap import dedent
from typing import NamedTuple

from rngen.rules.registry import Rule


class Page(NamedTuple):
    summary: str
    body: str
    examples: dict[str, str]
    """YAML, by `Bad` and `Good`."""


def page_of(rule: Rule) -> Page:
    prose, *parts = re.split(r"^(Bad|Good):\n", cleandoc(rule.text), flags=re.MULTILINE)
    summary, _, body = prose.partition("\n\n")
    examples = {label: dedent(text).strip("\n") for label, text in zip(parts[::2], parts[1::2], strict=True)}
    return Page(" ".join(summary.split()), body.strip(), examples)
