"""An object's changed fields as lines of text, with nothing secret in them."""

from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice

from rngen.adopt.credentials import PRIVATE_KEY, holds_credential
from rngen.adopt.review.changes import Change
from rngen.adopt.review.fields import FieldChange, Item, Steps
from rngen.diagnostics.text import printable
from rngen.files.yaml_writer import flow

_MARKS = {"added": "+", "removed": "-", "changed": "~"}
_HIDDEN = "(hidden)"
_LONGEST_VALUE = 200
_MOST_LINES = 40
_MOST_LINES_COMPARED = 5_000  # difflib's time can grow with the square


def heading(change: Change, *, with_namespace: bool) -> str:
    manifest = change.manifest
    namespace = f"{manifest.namespace}/" if with_namespace and manifest.namespace else ""
    name = manifest.name or manifest.data["metadata"].get("generateName", "")
    return printable(f"{_MARKS[change.verb]} {manifest.kind} {namespace}{name}")


def field_lines(change: Change) -> Iterator[str]:
    """Each starts with `+`, `-` or `~`, or with spaces under one that does."""
    for field in change.fields:
        # An annotation can hold a copy of the whole Secret.
        is_secret = change.manifest.kind == "Secret" and field.path[:2] not in (("type",), ("metadata", "labels"))
        yield from map(printable, _lines(field, is_secret))


def _lines(field: FieldChange, is_secret: bool) -> Iterator[str]:
    path, name = _dotted(field.path), _name(field.path)
    old, new = field.old, field.new
    if field.is_order:
        yield f"~ {path}: the order changes, from {_shortened(flow(old))} to {_shortened(flow(new))}"
    elif isinstance(old, str) and isinstance(new, str) and "\n" in old + new and not is_secret:
        yield f"~ {path}:"
        yield from (f"    {line}" for line in _text_lines(name, old, new))
    else:
        hide = is_secret or holds_credential(old, name) or holds_credential(new, name)
        before, after = (_HIDDEN, _HIDDEN) if hide else _around_difference(flow(old), flow(new))
        if old is None:
            yield f"+ {path}: {after}"
        elif new is None:
            yield f"- {path}: {before}"
        else:
            yield f"~ {path}: {before} -> {after}"


def _text_lines(name: str, old: str, new: str) -> Iterator[str]:
    before, after = old.split("\n"), new.split("\n")
    if PRIVATE_KEY in old + new or holds_credential("any text", name):
        yield _HIDDEN
    elif max(len(before), len(after)) > _MOST_LINES_COMPARED:
        yield f"({len(before):,} lines -> {len(after):,} lines)"
    else:
        lines = [line for line in islice(unified_diff(before, after, n=0, lineterm=""), 2, None) if line[0] != "@"]
        for line in lines[:_MOST_LINES]:
            yield f"{line[0]} {_HIDDEN if holds_credential(line[1:]) else _shortened(line[1:])}"
        if len(lines) > _MOST_LINES:
            yield f"({len(lines) - _MOST_LINES:,} more lines)"


def _around_difference(old: str, new: str) -> tuple[str, str]:
    """Long values are cut where they agree, so that what differs stays in view."""
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    skipped = same - 20 if max(len(old), len(new)) > _LONGEST_VALUE and same > 40 else 0
    lead = "..." if skipped else ""
    return _shortened(lead + old[skipped:]), _shortened(lead + new[skipped:])


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _name(path: Steps) -> str:
    """What a value is called: its key or, for a variable's `value`, the variable."""
    last = path[-2] if path[-1] == "value" and len(path) > 1 else path[-1]
    return last.label if isinstance(last, Item) else last


def _dotted(path: Steps) -> str:
    steps = (f"[{s.label}]" if isinstance(s, Item) else f'["{s}"]' if "." in s else f".{s}" for s in path)
    return "".join(steps).removeprefix(".")
