"""The Jinja2 environment: rngen's templates, under any that a profile overrides."""

import re
import traceback
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from rngen.diagnostics.finding import InputError, error
from rngen.diagnostics.paths import Json
from rngen.diagnostics.positions import Source
from rngen.diagnostics.wording import suggest
from rngen.files.bundled import TEMPLATES
from rngen.files.reading import read_source
from rngen.files.scalars import spelled
from rngen.render.layout import encode, with_layout

BUILT_IN = TEMPLATES / "manifests"
_INCLUDE = re.compile(r"""( *)\{%\s*include\s+["']([^"']+)["']\s*%\}\s*""")
_MOST_LINES = 100_000
_DEEPEST_INCLUDE = 10


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # Variables are plain data, and Jinja2 would first try, and fail, to find an attribute of the dict.
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


@cache
def _environment() -> _Sandbox:
    environment = _Sandbox(undefined=StrictUndefined, finalize=encode, trim_blocks=True)
    environment.keep_trailing_newline = True
    environment.filters["spelled"] = spelled
    del environment.filters["random"], environment.globals["lipsum"]  # the same input gives the same bytes
    return environment


class _Line(NamedTuple):
    text: str
    source: Source
    number: int


class Layout(NamedTuple):
    template: Template
    lines: list[_Line]
    is_built_in: bool

    def render(self, variables: Json) -> str:
        try:
            return self.template.render(variables)
        except Exception as problem:  # a template can fail in any way that Python can
            frames = [frame for frame in traceback.extract_tb(problem.__traceback__) if frame.filename == "<template>"]
            fix = f"correct the template; its variables are {', '.join(sorted(variables))}"
            raise _failure(self.lines, frames[-1].lineno if frames else 1, problem, fix) from None


class Templates:
    def __init__(self, own: Iterable[Path] = ()) -> None:
        self._paths = {path.name: path for path in (*BUILT_IN.iterdir(), *own)}
        self._layouts: dict[str, Layout | InputError] = {}

    def get(self, name: str) -> Layout:
        if name not in self._layouts:
            try:
                self._layouts[name] = self._compile(name)
            except InputError as problem:
                self._layouts[name] = problem
        if isinstance(layout := self._layouts[name], InputError):
            raise InputError(*layout.findings)
        return layout

    def _compile(self, name: str) -> Layout:
        lines: list[_Line] = []
        for line in self._lines(name, "", 0):
            lines.append(line)
            if len(lines) > _MOST_LINES:
                raise _failure(lines, 1, f"it has more than {_MOST_LINES:,} lines with its includes", "shorten it")
        try:
            template = _environment().from_string(with_layout(line.text for line in lines))
        except (TemplateSyntaxError, RecursionError, SyntaxError) as problem:
            raise _failure(lines, getattr(problem, "lineno", 1), problem, "correct the template") from None
        template.globals = dict(template.globals)  # a ChainMap, which each render would copy slowly
        return Layout(template, lines, all(Path(line.source.name).parent == BUILT_IN for line in lines))

    def _lines(self, name: str, indent: str, depth: int) -> Iterator[_Line]:
        """A template's lines. An include is pasted at its own indentation, so that one partial fits any depth."""
        source = read_source(self._paths[name])
        for number, text in enumerate(source.lines[:-1] if source.lines[-1] == "" else source.lines, 1):
            if not (include := _INCLUDE.fullmatch(text)):
                yield _Line(indent + text, source, number)
            elif include[2] in self._paths and depth < _DEEPEST_INCLUDE:
                yield from self._lines(include[2], indent + include[1], depth + 1)
            else:
                fix = "remove the cycle" if include[2] in self._paths else suggest(include[2], self._paths, 20)
                raise InputError(error("template", f"cannot include `{include[2]}`", fix, source.at(number)))


@cache
def built_in_templates() -> Templates:
    return Templates()


def _failure(lines: list[_Line], number: int | None, problem: object, fix: str) -> InputError:
    line = lines[min(number or 1, len(lines)) - 1]
    message = f"the template fails: {getattr(problem, 'message', None) or problem}"
    return InputError(error("template", message, fix, line.source.at(line.number)))
