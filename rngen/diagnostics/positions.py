"""From a path in parsed YAML to a line and column. Nothing here runs until there is a finding."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import yaml

from rngen.data import DataPath
from rngen.diagnostics.finding import Location

_LINE_BREAK = re.compile(r"\r\n|[\r\n\x85\u2028\u2029]")  # as libyaml counts them
_SECRET = re.compile(r"""\bkind["']?\s*:\s*["']?Secret(List)?\b|\bSecret/|\bstringData\b""")

Entry = tuple[yaml.Node | None, yaml.Node]
"""A key, or None for a list item, and its value."""


class Source:
    """The text of one file, under the name that messages use for it."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        return _LINE_BREAK.split(self.text)

    @cached_property
    def holds_secret(self) -> bool:
        return _SECRET.search(self.text) is not None

    @cached_property
    def redacted_lines(self) -> list[str]:
        from rngen.diagnostics.credentials.redaction import redact_lines

        return redact_lines(self.lines)

    def at(self, line: int, column: int = 1, width: int = 1) -> Location:
        line = min(line, len(self.lines))
        excerpt = () if self.holds_secret else ((line, self.redacted_lines[line - 1]),)
        return Location(self.name, line, column, width, excerpt)


class Document:
    """One YAML document of a file: plain data, and the means to find any part of it again."""

    def __init__(self, source: Source, data: Any, first_line: int = 0, last_line: int | None = None) -> None:
        self.source = source
        self.data = data
        self.has_empty_keys = False
        """Whether some key is written with no value."""
        self.merge_keys_override = False
        """Whether `<<` replaces the keys above it, as it does for kubectl."""
        self.first_line = first_line
        self._last_line = last_line
        self._children: dict[int, dict[str | int, Entry]] = {}
        self._redacted: dict[tuple[range, ...], dict[int, str]] = {}

    def locate(self, path: DataPath, *, key: bool = False) -> Location:
        """Return the location of a scalar, or of a map's or list's key. A missing field points at its parent."""
        trail = list(self._walk(path))
        key_node, node = trail[-1]
        if key_node and (key or not _is_written_scalar(node)):
            node = key_node
        line = self._line(node)
        column = node.start_mark.column
        end = node.end_mark.column
        if node.end_mark.line != node.start_mark.line:
            end = len(self.source.lines[line - 1].rstrip())
        excerpt = self._excerpt(trail, line)
        return Location(self.source.name, line, column + 1, max(1, end - column), excerpt)

    @property
    def line(self) -> int:
        """The line on which its content starts."""
        return self._line(self._root)

    def node(self, path: DataPath) -> yaml.Node | None:
        """Return the node at exactly this path. Its marks count from the document's first line."""
        trail = list(self._walk(path))
        if len(trail) > len(path):
            return trail[-1][1]
        return None

    def _excerpt(self, trail: list[Entry], line: int) -> tuple[tuple[int, str], ...]:
        """Return a line below the keys of its two nearest parents. Other neighbours may be passwords."""
        if self._text.holds_secret:
            return ()
        key_lines = [self._line(key) for key, value in trail[:-1] if key and not getattr(value, "flow_style", False)]
        numbers = sorted({line, *(number for number in key_lines[-2:] if number < line)})
        redacted = self._redacted_lines(self._section(trail))
        return tuple((number, redacted[number]) for number in numbers)

    def _section(self, trail: list[Entry]) -> tuple[range, ...]:
        """Return the lines that can say whether a value is a credential, such as those of its workload.

        They are those of its entry in the first or second map, with a line on either side and the key above.
        """
        section: tuple[range, ...] = (range(self.first_line + 1, self.first_line + len(self._text.lines) + 1),)
        starts = [self._line(node) for entry in trail for node in entry if node]
        if starts != sorted(starts):  # an alias has led back to another entry
            return section
        above: tuple[range, ...] = ()
        for (_, parent), (key, value) in pairwise(trail[:3]):
            if key is None or getattr(parent, "flow_style", False):
                break
            start = self._line(key)
            section = (*above, range(start - 1, self.first_line + value.end_mark.line + 3))
            above = (range(start, start + 1),)
        return section

    def _redacted_lines(self, section: tuple[range, ...]) -> dict[int, str]:
        if section not in self._redacted:
            from rngen.diagnostics.credentials.redaction import redact_lines

            lines = self._text.lines
            numbers = sorted({number for part in section for number in part})
            numbers = [number for number in numbers if 0 < number - self.first_line <= len(lines)]
            redacted = redact_lines([lines[number - self.first_line - 1] for number in numbers])
            self._redacted[section] = dict(zip(numbers, redacted, strict=True))
        return self._redacted[section]

    def _line(self, node: yaml.Node) -> int:
        return min(self.first_line + int(node.start_mark.line) + 1, len(self.source.lines))

    @cached_property
    def _text(self) -> Source:
        return Source(self.source.name, "\n".join(self.source.lines[self.first_line : self._last_line]) + "\n")

    @cached_property
    def _root(self) -> yaml.Node:
        root: yaml.Node = next(yaml.compose_all(self._text.text, yaml.CBaseLoader))
        return root

    def _walk(self, path: DataPath) -> Iterator[Entry]:
        """Yield the root, and then the entry at each step for as long as the path exists."""
        node = self._root
        yield None, node
        for step in path:
            entry = self._entries(node).get(step)
            if entry is None:
                return
            yield entry
            _, node = entry

    def _entries(self, node: yaml.Node) -> dict[str | int, Entry]:
        """Return a node's children. A list's items are there by position and by `name`."""
        if id(node) in self._children:
            return self._children[id(node)]
        entries: dict[str | int, Entry] = {}
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value != "<<":
                    entries[key.value] = (key, value)
                elif self.merge_keys_override:
                    entries |= self._merged_entries(value)
                else:
                    entries = self._merged_entries(value) | entries
        elif isinstance(node, yaml.SequenceNode):
            for position, item in enumerate(node.value):
                entries[position] = (None, item)
                _, name = self._entries(item).get("name", (None, None))
                if isinstance(name, yaml.ScalarNode):
                    entries[name.value] = (None, item)
        self._children[id(node)] = entries
        return entries

    def _merged_entries(self, node: yaml.Node) -> dict[str | int, Entry]:
        """Return the entries that the value of a `<<` key brings in. The first map of a list wins."""
        entries: dict[str | int, Entry] = {}
        maps = node.value if isinstance(node, yaml.SequenceNode) else [node]
        for merged in maps:
            entries = self._entries(merged) | entries
        return entries


def _is_written_scalar(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and bool(node.value or node.style)
