"""Warns of what was meant as a variable, and would reach the cluster as it is."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from rngen.data import DataPath, texts_in
from rngen.diagnostics.finding import Finding, Severity
from rngen.profile.layering.merging import Layer
from rngen.profile.variables.substitution import Outline, outline_of
from rngen.profile.variables.syntax import ESCAPED_OPENING, NAME, OPENING, REFERENCE

_RULE = "variable-not-substituted"
_WITHOUT_DOLLAR = re.compile(rf"\{{\{{(?<!\$\{{\{{)\s*({NAME})\s*\}}\}}")
_MAY_HOLD_TEMPLATES = frozenset(("objects", "configFiles", "annotations", "podAnnotations", "patches"))
_FIX = f"add `vars` at the top, even as `vars: {{}}`; with that, `{ESCAPED_OPENING}` stands for the text `{OPENING}`"


def unsubstituted_variables(files: Sequence[Layer]) -> Iterator[Finding]:
    for file in files:
        if OPENING not in file.document.source.text:
            continue
        for path, text, is_key in _texts(file.data, outline_of(file.data), ()):
            reference = REFERENCE.search(text)
            if reference:
                message = f"`{reference[0]}` stays as it is, because the profile has no `vars`"
                location = file.document.locate(path, key=is_key)
                yield Finding(_RULE, Severity.WARNING, message, _FIX, location)


def variables_without_dollar(files: Sequence[Layer], names: set[str]) -> Iterator[Finding]:
    """Yield a warning for each `{{ NAME }}` of the profile's own variables, outside what may be another's template."""
    for file in files:
        if names and any(name in names for name in _WITHOUT_DOLLAR.findall(file.document.source.text)):
            for path, text in texts_in(file.data):
                found = _WITHOUT_DOLLAR.findall(text)
                is_only_variables = len(found) == text.count("{{") - text.count(OPENING) and names >= set(found)
                if found and is_only_variables and _MAY_HOLD_TEMPLATES.isdisjoint(path):
                    name = found[0]
                    message = f"`{{{{ {name} }}}}` stays as it is, because a variable starts with `$`"
                    fix = f"write `{OPENING} {name} }}}}`"
                    yield Finding(_RULE, Severity.WARNING, message, fix, file.document.locate(path))


def _texts(value: Any, outline: Outline, path: DataPath) -> Iterator[tuple[DataPath, str, bool]]:
    """Yield each key and text on an outline, with its path and whether it is a key."""
    if isinstance(value, str):
        yield path, value, False
    for step, inner in outline.items():
        yield (*path, step), str(step), True
        yield from _texts(value[step], inner, (*path, step))
