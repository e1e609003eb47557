"""Sets one scalar in YAML text by replacing or adding a few characters, and touches no others.

Round-trip libraries write the whole file anew, and so change indentation, line ends and flow style.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from rngen.files.yaml_writer import block, flow, scalar

_LINE_END = re.compile(r"\r\n|[\r\n]")
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")  # an anchor or a tag


class _Node(NamedTuple):
    """Unlike PyYAML's nodes, an alias keeps its own place."""

    event: Any
    children: list["_Node"]
    end: int

    @property
    def start(self) -> int:
        return int(self.event.start_mark.index)

    def entry(self, name: str) -> tuple["_Node | None", "_Node"] | None:
        """A map's key and value, or the list item of that name."""
        if isinstance(self.event, yaml.SequenceStartEvent):
            named = ((item, item.entry("name")) for item in self.children)
            return next(((None, item) for item, found in named if found and found[1].text == name), None)
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return next(((key, value) for key, value in pairs if key.text == name), None)

    @property
    def text(self) -> str | None:
        return getattr(self.event, "value", None)


def with_value(text: str, path: Sequence[str], value: str) -> str:
    """Text that is a valid profile, with a value at a path. Anchors can make this do more: read the result back."""
    events = (event for event in yaml.parse(text, yaml.CBaseLoader) if _is_content(event))
    key, node = None, _node(next(events), events)
    for depth, step in enumerate(path):
        if not (found := node.entry(step)):
            return _added(text, key, node, nested(path[depth:], value))
        key, node = found
    return _replaced(text, node, value)


def _is_content(event: yaml.Event) -> bool:
    return isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent)


def _node(event: Any, events: Iterator[Any]) -> _Node:
    if not isinstance(event, yaml.CollectionStartEvent):
        return _Node(event, [], event.end_mark.index)
    children = []
    while not isinstance(following := next(events), yaml.CollectionEndEvent):
        children.append(_node(following, events))
    return _Node(event, children, following.end_mark.index)  # type: ignore[union-attr]


def nested(path: Sequence[str], value: Any) -> dict[str, Any]:
    return {path[0]: nested(path[1:], value) if path[1:] else value}


def _replaced(text: str, node: _Node, value: str) -> str:
    old = text[node.start : node.end]
    start = node.start + len(_PROPERTIES.match(old)[0])  # type: ignore[index]
    style = getattr(node.event, "style", None)
    if style in ("|", ">"):
        return text[:start] + scalar(value) + text[node.start + len(old.rstrip()) :]
    written = f"{style}{value}{style}" if style else value if _is_plain(value) else scalar(value)
    return text[:start] + (written if old else f" {written}") + text[node.end :]


def _is_plain(reference: str) -> bool:
    """A reference has only characters that YAML takes unquoted, unless its host is an IPv6 address."""
    return "[" not in reference and ("/" in reference or scalar(reference) == reference)


def _added(text: str, key: _Node | None, node: _Node, entry: dict[str, Any]) -> str:
    if isinstance(node.event, yaml.AliasEvent):
        return f"{text[: node.start]}{{<<: *{node.event.anchor}, {flow(entry)[1:]}{text[node.end :]}"
    if isinstance(node.event, yaml.SequenceStartEvent):
        [(name, fields)] = entry.items()
        return _added_item(text, node, {"name": name, **fields})
    if not isinstance(node.event, yaml.MappingStartEvent):
        return text  # the key is empty, which deletes what it holds
    if node.event.flow_style:
        return _first_in_flow(text, node, _spelled_like(text, entry)[1:-1])
    newline, first = _newline(text), node.children[0]
    indent = " " * first.event.start_mark.column
    lines = block(entry, indent).replace("\n", newline)
    if key:
        # Straight under the parent's key, so that a comment above the first field stays with that field.
        at = _LINE_END.search(text, key.end).end()  # type: ignore[union-attr]
        return f"{text[:at]}{indent}{lines}{newline}{text[at:]}"
    if "workloads" in entry:
        return _at_end(text, node, indent + lines)
    return f"{text[: first.start]}{lines}{newline}{indent}{text[first.start :]}"


def _added_item(text: str, node: _Node, item: dict[str, Any]) -> str:
    if node.event.flow_style:
        return _first_in_flow(text, node, _spelled_like(text, item))
    dash = text.rindex("-", 0, node.children[0].start)
    indent = text[text.rfind("\n", 0, dash) + 1 : dash]
    return f"{text[:dash]}- {flow(item)}{_newline(text)}{indent}{text[dash:]}"


def _spelled_like(text: str, value: dict[str, Any]) -> str:
    """A profile that is JSON stays JSON."""
    return json.dumps(value) if re.match(r'\s*\{\s*"', text) else flow(value)


def _first_in_flow(text: str, node: _Node, written: str) -> str:
    at = node.children[0].start if node.children else node.event.end_mark.index
    return f"{text[:at]}{written}{', ' if node.children else ''}{text[at:]}"


def _at_end(text: str, root: _Node, lines: str) -> str:
    before, newline = text[: root.end], _newline(text)
    return before + ("" if before.endswith(("\n", "\r")) else newline) + lines + newline + text[root.end :]


def _newline(text: str) -> str:
    return found[0] if (found := _LINE_END.search(text)) else "\n"
