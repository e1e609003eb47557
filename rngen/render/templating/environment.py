"""The Jinja2 environment: rngen's templates, under any that a profile overrides."""

import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from jinja2 import BaseLoader, Environment, StrictUndefined, Template, TemplateSyntaxError
from jinja2.runtime import Context, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment

from rngen.diagnostics.finding import InputError, Location, error
from rngen.diagnostics.positions import Source
from rngen.diagnostics.wording import suggest
from rngen.files.bundled import TEMPLATES
from rngen.files.reading import read_source
from rngen.render.templating import limits
from rngen.render.templating.layout import MacroOutput, as_text, encode, with_layout

BUILT_IN = TEMPLATES / "manifests"
_INCLUDE = re.compile(r"""( *)\{%\s*include\s+["']([^"']+)["']\s*%\}\s*""")
_MAX_LINES = 100_000
_MAX_INCLUDE_DEPTH = 10


class _Sandbox(ImmutableSandboxedEnvironment):
    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = super().call(context, function, *args, **kwargs)
        return MacroOutput(result) if isinstance(function, Macro) else result


class _Loader(BaseLoader):
    """Compiles a template once, but gives each import a new copy. One that is shared would keep its `namespace()`."""

    def __init__(self, text_of: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._code: dict[str, CodeType] = {}

    def load(self, environment: Environment, name: str, variables: MutableMapping[str, Any] | None = None) -> Template:
        if name not in self._code:
            self._code[name] = environment.compile(self._text_of(name), name, filename=name)
        # `variables` is a ChainMap, which each render would copy slowly.
        return Template.from_code(environment, self._code[name], dict(variables or {}))


class _Line(NamedTuple):
    text: str
    source: Source
    number: int


class CompiledTemplate(NamedTuple):
    template: Template
    file: str
    is_built_in: bool
    """False if a team wrote it, or one of the partials that it includes."""


class Templates:
    def __init__(self, own: Iterable[Path] = ()) -> None:
        self._paths = {path.name: path for path in (*BUILT_IN.iterdir(), *own)}
        self._lines: dict[str, list[_Line]] = {}
        """Each template with its includes pasted in. Jinja2's line numbers count these."""
        self._compiled: dict[str, CompiledTemplate] = {}
        self._broken: dict[str, InputError] = {}
        self._environment = _Sandbox(
            loader=_Loader(self._text_of),
            cache_size=0,
            undefined=StrictUndefined,
            finalize=encode,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters["spelled"] = as_text
        # The same input must give the same bytes.
        del self._environment.filters["random"], self._environment.globals["lipsum"]

    def get(self, name: str) -> CompiledTemplate:
        """Compile a template once. Raises InputError if it does not compile or has gone past a cap."""
        if name not in self._compiled and name not in self._broken:
            try:
                self._compiled[name] = self._compile(name)
            except InputError as exc:
                self._broken[name] = exc
        if name in self._broken:
            raise InputError(*self._broken[name].findings)
        return self._compiled[name]

    def render(self, name: str, variables: Mapping[str, object]) -> str:
        compiled = self.get(name)
        try:
            if compiled.is_built_in:
                return compiled.template.render(variables)
            with limits.limited():
                text = compiled.template.render(variables)
        except (limits.TemplateTimeout, MemoryError) as exc:
            self._broken[name] = self._failure(name, exc)  # or every workload would wait for it again
            raise self._broken[name] from None
        except InputError:
            raise
        except Exception as exc:  # a template can fail in any way that Python can
            raise self._failure(name, exc, variables) from None
        if len(text) > limits.MAX_OUTPUT_CHARACTERS:
            message = f"the template writes more than {limits.MAX_OUTPUT_CHARACTERS // 2**20} MiB"
            raise InputError(error("limit", message, "write less", Location(compiled.file)))
        return text

    def _compile(self, name: str) -> CompiledTemplate:
        is_built_in = all(Path(line.source.name).parent == BUILT_IN for line in self._lines_of(name))
        try:
            with nullcontext() if is_built_in else limits.limited():
                template = self._environment.get_template(name)
        except (
            TemplateSyntaxError,
            SyntaxError,
            RecursionError,
            limits.TemplateTimeout,
            MemoryError,
        ) as exc:
            raise self._failure(name, exc) from None
        return CompiledTemplate(template, str(self._paths[name]), is_built_in)

    def _text_of(self, name: str) -> str:
        if name not in self._paths:
            raise LookupError(f"there is no template `{name}`; {suggest(name, self._paths)}")
        return with_layout(line.text for line in self._lines_of(name))

    def _lines_of(self, name: str) -> list[_Line]:
        if name not in self._lines:
            lines = []
            for line in self._read(name, "", 0):
                lines.append(line)
                if len(lines) > _MAX_LINES:
                    message = f"the template has more than {_MAX_LINES:,} lines with its includes"
                    raise InputError(error("limit", message, "shorten it", Location(str(self._paths[name]))))
            self._lines[name] = lines
        return self._lines[name]

    def _read(self, name: str, indent: str, depth: int) -> Iterator[_Line]:
        """Yield a template's lines. An include is pasted at its own indentation, so one partial fits any depth."""
        source = read_source(self._paths[name])
        lines = source.lines[:-1] if source.lines[-1] == "" else source.lines
        for number, text in enumerate(lines or [""], 1):
            include = _INCLUDE.fullmatch(text)
            if not include:
                yield _Line(indent + text, source, number)
                continue
            more_indent, partial = include.groups()
            if partial not in self._paths or depth >= _MAX_INCLUDE_DEPTH:
                fix = "remove the cycle" if partial in self._paths else suggest(partial, self._paths, 20)
                raise InputError(error("template", f"cannot include `{partial}`", fix, source.at(number)))
            yield from self._read(partial, indent + more_indent, depth + 1)

    def _failure(self, name: str, exc: BaseException, variables: Iterable[str] = ()) -> InputError:
        location = self._locate(name, exc)
        if isinstance(exc, limits.TemplateTimeout):
            message = f"the template runs for more than {limits.MAX_CPU_SECONDS} seconds"
            return InputError(error("limit", message, "shorten its loops", location))
        if isinstance(exc, MemoryError):
            message = f"the template needs more than {limits.MAX_MEMORY_BYTES // 2**20} MiB of memory"
            return InputError(error("limit", message, "build smaller values", location))
        message = f"the template fails: {getattr(exc, 'message', None) or exc}"
        fix = "correct the template"
        if variables:
            fix += f"; its variables are {', '.join(sorted(variables))}"
        return InputError(error("template", message, fix, location))

    def _locate(self, name: str, exc: BaseException) -> Location:
        """Find the template line that raised. Jinja2 puts such lines into the traceback."""
        number = 1
        for frame, frame_line in traceback.walk_tb(exc.__traceback__):
            template = frame.f_globals.get("__jinja_template__")
            if frame.f_code.co_filename in self._lines:
                name = frame.f_code.co_filename
                number = template.get_corresponding_lineno(frame_line) if template else frame_line
        lines = self._lines[name]
        line = lines[min(number, len(lines)) - 1]
        return line.source.at(line.number)


@cache
def built_in_templates() -> Templates:
    return Templates()
