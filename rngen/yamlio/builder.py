"""YAML to plain data, from PyYAML's event stream.

Building from events is several times quicker than PyYAML's constructor. It also lets rngen report duplicate keys,
stop at its limits before memory is spent, and decide what an unquoted scalar means.
"""

from base64 import b64decode
from collections.abc import Callable, Iterator
from sys import intern
from typing import Any

import yaml
from yaml.events import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
)

from rngen.data import Json
from rngen.diagnostics.finding import CannotRunError, Finding, InputError, Location, error
from rngen.diagnostics.positions import Document, Source
from rngen.diagnostics.wording import described
from rngen.files.limits import MAX_ALIASED_VALUES, MAX_NESTING
from rngen.yamlio.errors import explain_syntax_error, too_deep
from rngen.yamlio.kubectl_refusals import NOT_FINITE, has_escaped_slash, refusal
from rngen.yamlio.scalars import Scalar, as_kubectl_reads, as_typed, spelled
from rngen.yamlio.sizes import Measured, Sizes

_STANDARD_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", *(_STANDARD_TAG + name for name in ("str", "binary", "timestamp"))}
_BINARY_TAG = _STANDARD_TAG + "binary"
_TYPED_TAGS = {_STANDARD_TAG + name for name in ("int", "float", "bool", "null")}


class DocumentBuilder:
    """The state of reading one file. `kubectl_refusals` collects the valid YAML in it that kubectl cannot read."""

    def __init__(self, source: Source, *, for_kubectl: bool) -> None:
        if not yaml.__with_libyaml__:
            raise CannotRunError(
                "this PyYAML was built without libyaml, which rngen needs. Install its wheel: "
                "`pip install --force-reinstall --only-binary PyYAML PyYAML`"
            )
        self.kubectl_refusals: list[Finding] = []
        self._source = source
        self._resolve = as_kubectl_reads if for_kubectl else as_typed
        self._for_kubectl = for_kubectl
        self._next: Callable[[], Any] = yaml.CBaseLoader(source.text).get_event
        self._anchors: dict[str, Measured] = {}
        self._sizes = Sizes()
        self._aliased = 0
        self._dropped_nulls: dict[int, tuple[Json, list[str]]] = {}
        """By a map's id, the map and the keys that it set to null, which `<<` passes on."""
        self._has_empty_keys = False
        self._in_flow = False
        self._may_escape_slash = for_kubectl and "\\/" in source.text
        self._findings: list[Finding] = []

    def read(self) -> list[Document]:
        try:
            documents = [document for document in self._documents() if document.data is not None]
        except yaml.YAMLError as exc:
            raise InputError(*self._findings, explain_syntax_error(self._source, exc)) from None
        if self._findings:
            raise InputError(*self._findings)
        return documents

    def _documents(self) -> Iterator[Document]:
        self._next()
        while type(start := self._next()) is DocumentStartEvent:
            self._anchors.clear()
            self._has_empty_keys = False
            if start.version or start.tags:
                self._note_refusal("a `%` directive", "remove this line", start)
            data = self._value(self._next(), 0)
            end = self._next().start_mark
            document = Document(self._source, data, start.start_mark.line, end.line + bool(end.column))  # type: ignore[union-attr]
            document.has_empty_keys = self._has_empty_keys
            document.merge_keys_override = self._for_kubectl
            yield document

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        value: Any
        if kind is ScalarEvent:
            value = event.value
            if event.tag:
                value = self._tagged(event)
            elif not event.style:
                if "?" in value or value in NOT_FINITE:
                    self._check_unquoted(event)
                value = self._resolve(value)
            elif self._may_escape_slash and event.style == '"' and has_escaped_slash(self._source, event):
                self._note_refusal("the escape `\\/`", "write `/` without the backslash", event)
        elif kind is AliasEvent:
            return self._alias(event, depth)
        elif depth >= MAX_NESTING:
            raise self._too_deep(event)
        else:
            outer_in_flow = self._in_flow
            self._in_flow = event.flow_style
            value = self._mapping(depth + 1) if kind is MappingStartEvent else self._sequence(depth + 1)
            self._in_flow = outer_in_flow
        if event.anchor:
            self._anchors[event.anchor] = self._sizes.measure(value)
        return value

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := self._next()) is not SequenceEndEvent:
            items.append(self._value(event, depth))
        return items

    def _mapping(self, depth: int) -> Json:
        mapping: Json = {}
        key_events: dict[str, Any] = {}
        # Local names are quicker, and this loop runs for every key.
        next_event = self._next
        read_value = self._value
        for_kubectl = self._for_kubectl
        while type(event := next_event()) is not MappingEndEvent:
            is_as_typed = not for_kubectl and type(event) is ScalarEvent and not event.anchor
            key = intern(event.value) if is_as_typed else read_value(event, depth)
            if type(key) is not str:
                key = self._as_key(key, event)
            value_event = next_event()
            value = read_value(value_event, depth)
            if key == "<<" and not getattr(event, "style", None):
                self._merge(mapping, value, event)
            elif key_events.setdefault(key, event) is not event:
                self._duplicate(key, event, key_events[key])
            elif value is not None:
                mapping[key] = value
            elif for_kubectl:
                self._drop_null(mapping, key)
            else:
                mapping[key] = None
                self._has_empty_keys |= not getattr(value_event, "value", "")
        return mapping

    def _drop_null(self, mapping: Json, key: str) -> None:
        mapping.pop(key, None)
        self._dropped_nulls.setdefault(id(mapping), (mapping, []))[1].append(key)

    def _as_key(self, key: Any, event: Any) -> str:
        if isinstance(key, dict | list):
            fix = "quote text that starts with `{` or `[`; render a Helm chart first, with `helm template`"
            raise self._refuse("yaml-syntax", "a map or list stands where a key belongs", fix, event)
        if key is None:
            self._note_refusal("a key that is null", "put the key in quotes", event)
        return spelled(key)

    def _merge(self, mapping: Json, value: Any, event: Any) -> None:
        """Apply a `<<` key, where the first map of a list wins. Unlike YAML, kubectl lets it replace earlier keys."""
        inherited: Json = {}
        maps = value if isinstance(value, list) else [value]
        for merged in maps:
            if not isinstance(merged, dict):
                raise self._refuse("yaml-syntax", "`<<` merges only maps", "point it at a map: `<<: *name`", event)
            _, null_keys = self._dropped_nulls.get(id(merged), (merged, []))
            for key, item in (dict.fromkeys(null_keys) | merged).items():
                inherited.setdefault(key, item)
        for key, item in inherited.items():
            if not self._for_kubectl:
                mapping.setdefault(key, item)
            elif item is None:
                self._drop_null(mapping, key)
            else:
                mapping[key] = item

    def _check_unquoted(self, event: Any) -> None:
        if event.value in NOT_FINITE:
            self._note_refusal(f"`{event.value}`, a number that JSON lacks", "put it in quotes", event)
        elif self._in_flow:
            self._note_refusal("an unquoted `?` inside `{}` or `[]`", "put the text in quotes", event)

    def _note_refusal(self, what: str, fix: str, event: Any) -> None:
        if self._for_kubectl:
            self.kubectl_refusals.append(refusal(what, fix, self._at(event)))

    def _tagged(self, event: Any) -> Scalar:
        if event.tag in _TYPED_TAGS:
            value = as_kubectl_reads(event.value)
            if isinstance(value, str):
                self._note_refusal("a value that does not fit its tag", "remove the tag", event)
            return value
        if event.tag == _BINARY_TAG and self._for_kubectl:
            return self._decoded(event)
        if event.tag not in _TEXT_TAGS:
            message = "a value starts with `!`, which YAML reads as a tag"
            self._findings.append(error("yaml-syntax", message, "put the value in quotes", self._at(event)))
        return str(event.value)

    def _decoded(self, event: Any) -> str:
        try:
            return b64decode(event.value.replace("\n", ""), validate=True).decode(errors="replace")
        except ValueError:
            self._note_refusal("a `!!binary` value that is not base64", "remove the tag", event)
            return str(event.value)

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            message = "this alias names no anchor that is complete at this point"
            fix = "define the anchor earlier and outside itself, or quote text that starts with `*`"
            raise self._refuse("yaml-syntax", message, fix, event)
        value, size, height = self._anchors[event.anchor]
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            message = f"aliases expand to more than {MAX_ALIASED_VALUES:,} values"
            raise self._refuse("limit", message, "use fewer aliases of aliases", event)
        if depth + height > MAX_NESTING:
            raise self._too_deep(event)
        return value

    def _duplicate(self, key: str, second: Any, first: Any) -> None:
        message = f"{described(key)} appears twice, here and on line {first.start_mark.line + 1}"
        fix = "keep one, or join their contents; if these are two objects, put `---` between them"
        self._findings.append(error("duplicate-key", message, fix, self._at(second), self._at(first)))

    def _too_deep(self, event: Any) -> InputError:
        return InputError(*self._findings, too_deep(self._at(event)))

    def _refuse(self, rule: str, message: str, fix: str, event: Any) -> InputError:
        return InputError(*self._findings, error(rule, message, fix, self._at(event)))

    def _at(self, event: Any) -> Location:
        start, end = event.start_mark, event.end_mark
        return self._source.at(start.line + 1, start.column + 1, max(1, end.column - start.column))
